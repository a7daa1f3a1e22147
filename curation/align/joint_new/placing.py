"""From lines and evidence to each line's place and how sure it is."""

from typing import NamedTuple

import numpy as np
from scipy import special

from .candidates import find_candidates
from .evidence import Evidence
from .lines import Line
from .passes import Passes
from .scorer import Weights
from .search import NONE
from .stretch import find_windows


class Place(NamedTuple):
    start: int
    end: int
    confidence: float  # the probability that both edges are within 250 ms
    risk: float  # the probability that the span is mostly not the line's


def place_lines(lines: list[Line], evidence: Evidence, weights: Weights, passes: int) -> list[Place | None]:
    windows = find_windows(lines, evidence.streams, evidence.length)
    candidates = find_candidates(lines, windows, evidence, weights.shortlist)
    if not len(candidates.lines):
        return [None] * len(lines)
    choice, cues = Passes(lines, windows, candidates, evidence).run(weights, passes)
    exact, right = special.expit(weights.confidence(cues)).T
    exact = np.minimum(exact, right)
    return [
        None if row == NONE else Place(int(candidates.starts[row]), int(candidates.ends[row]), float(a), 1 - float(b))
        for row, a, b in zip(choice.rows, exact, right, strict=True)
    ]
