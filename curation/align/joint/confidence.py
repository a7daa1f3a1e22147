"""How likely a placed line is to be exact, and whether a stretch of transcript is of this audio at all."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.script import WILDCARD, Line
from childes_aligned.curation.align.joint.search import Found

# A logistic model of "both edges within 250 ms", fitted by benchmarks/tuning.py on spliced recordings.
WEIGHTS = {
    "constant": -1.61,
    "edge margin": 1.44,
    "place margin": 0.31,
    "support": -0.17,
    "weaker end's support": 0.57,
    "score per frame": 0.57,
    "voice": -0.02,
    "sound": 0.32,
    "length": -0.36,
    "wildcard at an end": 0.4,
    "longest pause": -0.07,
    "sound next to it": -1.93,
    "wrong voice": -0.18,
    "noise": -1.2,
}
_SWITCH_WORDS = 2.5  # of evidence, to change one's mind about whether the transcript fits


def cues(line: Line, found: Found, support: Floats, evidence: Evidence, voice: Floats | None) -> list[float]:
    """In the order of WEIGHTS."""
    start, end, active = found.start, found.end, evidence.active
    heard = (support.max(axis=0) + support.mean(axis=0)) / 2
    pauses = found.word_frames[1:, 0] - found.word_frames[:-1, 1]
    beside = max(active[max(0, start - 15) : start].sum(), active[end + 3 : end + 18].sum()) / 15
    return [
        1.0,
        np.log1p(min(found.edge_margin, 30)),
        np.log1p(min(found.place_margin, 100)),
        heard.mean(),
        min(heard[0], heard[-1]),
        np.clip(found.score / (end - start), -1, 2),
        0.0 if voice is None else np.average(np.clip(voice[start:end], -3, 2), weights=active[start:end] + 1e-6),
        active[start:end].mean(),
        np.log((end - start) / 50),
        WILDCARD in (line.words[0], line.words[-1]),
        np.log1p(pauses.max(initial=0) / 10),
        beside,
        0.0 if voice is None else np.average(voice[start:end] < -0.5, weights=active[start:end] + 1e-6),
        np.clip(20 - float(np.percentile(evidence.sound.snr_db[start:end], 75)), 0, 20) / 10,
    ]


def confidence(values: Sequence[float]) -> float:
    return float(special.expit(np.dot(values, list(WEIGHTS.values()))))


def fitting(lines: Sequence[tuple[float, int]], min_fit: float) -> list[bool]:
    """Which lines lie in a stretch where enough of the words were heard: the best two-state labelling.

    Each line is how many of its words were, and how many it has.
    Any audio has a "yeah" somewhere, so one line alone proves nothing.
    """
    inside, outside = -_SWITCH_WORDS / 4, 0.0
    came_from = []
    for got, count in lines:
        came_from.append((inside - _SWITCH_WORDS > outside, inside >= outside - _SWITCH_WORDS))
        inside, outside = (
            max(inside, outside - _SWITCH_WORDS) + got - min_fit * count,
            max(outside, inside - _SWITCH_WORDS),
        )
    state, labels = bool(inside > outside), []
    for sources in reversed(came_from):
        labels.append(state)
        state = bool(sources[state])
    return labels[::-1]
