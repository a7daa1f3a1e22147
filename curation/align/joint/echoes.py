"""Whether a line's words are said again nearby, as when an adult repeats the child or the child repeats an examiner."""

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.cues import SECOND
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.compiled import compiled

_REACH_FRAMES = 4 * SECOND
_COMPARED = ("age_fits", "pace", "level")


def echo_cues(lines: Integers, starts: Integers, ends: Integers, cues: Cues) -> Cues:
    """For each candidate: how well the words are heard just before and after it, and how that saying differs."""
    heard = np.asarray(cues["letters_share"] * cues["letters_precision"], np.float32)
    before, after = _rivals(lines, starts, ends, heard)
    said_before = np.where(before >= 0, heard[before], 0)
    said_after = np.where(after >= 0, heard[after], 0)
    rival = np.where(said_before > said_after, before, after)
    said_again = np.maximum(said_before, said_after)
    return {
        "said_before": said_before,
        "said_after": said_after,
        "said_again": said_again,
        **{f"{name}_over_echo": said_again * (cues[name] - cues[name][rival]) for name in _COMPARED},
    }


@compiled
def _rivals(lines: Integers, starts: Integers, ends: Integers, heard: Floats) -> tuple[Integers, Integers]:
    """The best heard candidate of the same line that ends shortly before each, and that starts shortly after; or -1."""
    before = np.full(len(lines), -1)
    after = np.full(len(lines), -1)
    for early in range(len(lines)):
        for late in range(early + 1, len(lines)):
            if lines[late] != lines[early] or starts[late] > ends[early] + _REACH_FRAMES:
                break
            if starts[late] >= ends[early]:
                if before[late] < 0 or heard[early] > heard[before[late]]:
                    before[late] = early
                if after[early] < 0 or heard[late] > heard[after[early]]:
                    after[early] = late
    return before, after
