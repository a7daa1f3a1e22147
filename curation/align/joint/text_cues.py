"""How well a line's text was heard in each of its spans."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.cues import FRAMES_PER_LETTER, NEAR, PART, length_of
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.hearing import Events, Template
from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.align.joint.matching import Matches, matches
from childes_aligned.curation.align.joint.scorer import Cues

_PART_LETTERS = 5
_WITH_PARTS = ("faint", "letters")  # the channels in which the first and last letters are looked for on their own
_WITH_MARGINS = ("words", "clear")  # those that seldom match by chance


def text_cues(line: Line, starts: Integers, ends: Integers, evidence: Evidence) -> Cues:
    """For the spans of one line. A channel that this recording lacks has heard nothing."""
    cues: Cues = {}
    for name, channels in evidence.channels.items():
        spelt = [(channel.events, channel.spell(line.known_words)) for channel in channels]
        each = [matches(events, template, starts, ends) for events, template in spelt]
        mean = _mean([match.found for match in each])
        # With several streams, one that heard the line counts for more than one that did not.
        found = (mean + np.max([match.found for match in each], axis=0)) / 2
        own: Cues = {
            "share": found / max(line.letters, 1),
            "found": np.log1p(found),
            "missed": np.log1p(np.maximum(line.letters - found, 0)),
            "short_of_best": np.log1p(found.max(initial=0) - found),
        }
        if name in _WITH_PARTS:
            own |= _averaged([_part_cues(events, template, starts, ends) for events, template in spelt])
        if name in _WITH_MARGINS:
            own |= _averaged([_margin_cues(line, match, starts, ends, evidence) for match in each])
        if name in evidence.letter_counts:
            heard = evidence.letter_counts[name].sum(starts - 3, ends + 4)
            own["extra"] = np.log1p(np.maximum(heard - mean, 0))
            own["precision"] = mean / (heard + 1)
            own["ratio"] = np.log((heard + 2) / (length_of(line) + 2))
        cues |= {f"{name}_{cue}": column for cue, column in own.items()}
    return cues


def _part_cues(events: Events, template: Template, starts: Integers, ends: Integers) -> Cues:
    """Whether the text's first letters were heard where the span starts, and its last where it ends."""
    part = max(1, min(template.letters, _PART_LETTERS))
    head_starts, head_rows = np.unique(starts, return_inverse=True)
    tail_ends, tail_rows = np.unique(ends, return_inverse=True)
    head = matches(events, template, head_starts, head_starts + PART, range(part))
    last_letters = range(template.letters - part, template.letters)
    tail = matches(events, template, tail_ends - PART - NEAR, tail_ends, last_letters)
    return {"head": head.found[head_rows] / part, "tail": tail.found[tail_rows] / part}


def _margin_cues(line: Line, match: Matches, starts: Integers, ends: Integers, evidence: Evidence) -> Cues:
    """Whether the span has room for what comes before the first thing that was heard, and after the last."""
    margins = {
        "lead": (match.first_position, starts, np.maximum(match.first_time, starts)),
        "trail": (line.letters - match.last_position, np.minimum(match.last_time, ends), ends),
    }
    is_heard = (match.found > 0).astype(np.float32)
    cues: Cues = {}
    for name, (letters, low, high) in margins.items():
        speech = evidence.speech.sum(low, high)
        cues[f"{name}_letters"] = is_heard * np.log1p(letters / 2)
        cues[f"{name}_pace"] = is_heard * np.log((speech + NEAR) / (FRAMES_PER_LETTER * letters + NEAR))
        cues[f"{name}_silence"] = is_heard * np.log1p(np.maximum(high - low - speech, 0) / NEAR)
    return cues


def _averaged(each: Sequence[Cues]) -> Cues:
    return {name: _mean([cues[name] for cues in each]) for name in each[0]}


def _mean(columns: Sequence[NDArray[np.floating]]) -> Floats:
    return np.asarray(sum(columns[1:], columns[0]) / len(columns), np.float32)
