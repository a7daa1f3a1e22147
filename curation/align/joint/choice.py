"""From the candidates' probabilities to one span for each line."""

from typing import NamedTuple

import numpy as np

from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.search import NONE, Doubles
from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS

EXACT_FRAMES = 250 // FRAME_MS
_NEGLIGIBLE = 1e-4


class Choice(NamedTuple):
    """For each line."""

    rows: Integers  # its candidate, or NONE
    exact: Doubles  # the probability of all the candidates that have nearly the same edges
    right: Doubles  # that of all the candidates that mostly overlap it
    spoken: Doubles  # that of all its candidates


def choose(candidates: Candidates, probabilities: Doubles, lines: int) -> Choice:
    return _choose(candidates.offsets(lines), candidates.starts, candidates.ends, probabilities)


@compiled
def _choose(offsets: Integers, starts: Integers, ends: Integers, probabilities: Doubles) -> Choice:
    """The candidate that is likeliest to be exact. Among those that are alike, its own probability decides."""
    lines = len(offsets) - 1
    choice = Choice(np.full(lines, NONE), np.zeros(lines), np.zeros(lines), np.zeros(lines))
    for line in range(lines):
        likely = offsets[line] + np.flatnonzero(probabilities[offsets[line] : offsets[line + 1]] > _NEGLIGIBLE)
        choice.spoken[line] = probabilities[likely].sum()
        best = 0.0
        for row in likely:
            exact = 0.0
            right = 0.0
            close = 0.0
            for other in likely:
                miss = max(abs(starts[row] - starts[other]), abs(ends[row] - ends[other]))
                shared = min(ends[row], ends[other]) - max(starts[row], starts[other])
                spanned = max(ends[row], ends[other]) - min(starts[row], starts[other])
                exact += probabilities[other] * (miss <= EXACT_FRAMES)
                right += probabilities[other] * (2 * shared >= spanned)
                close += probabilities[other] * max(0, 1 - miss / EXACT_FRAMES)
            if exact + right + close > best:
                best = exact + right + close
                choice.rows[line] = row
                choice.exact[line] = exact
                choice.right[line] = right
    return choice
