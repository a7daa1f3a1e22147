"""What the lines to come can score, so that the search can compare placements that have got to different times."""

from typing import NamedTuple

import numpy as np

from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.problem import MOST_EARLY, Doubles, Problem
from childes_aligned.curation.compiled import compiled

_GRID = 10  # frames
_ASIDE_NATS = 3.0  # roughly what it costs to place a line inside another


class Future(NamedTuple):
    """Roughly the most that the lines to come can score, once the lines so far have reached each time."""

    scores: Doubles
    low: int


@compiled
def look_ahead(problem: Problem, scores: Doubles, skips: Doubles) -> tuple[Doubles, Integers]:
    """Each line's `Future`, end to end, and where each begins."""
    lines = len(skips)
    offsets = np.zeros(lines + 2, np.int64)
    for line in range(lines):
        offsets[line + 1] = offsets[line] + (problem.highs[line] - problem.lows[line]) // _GRID + 1
    offsets[-1] = offsets[-2] + 1
    ahead = np.zeros(offsets[-1])
    for line in range(lines - 1, -1, -1):
        own = ahead[offsets[line] : offsets[line + 1]]
        future = Future(ahead[offsets[line + 1] : offsets[line + 2]], problem.lows[min(line + 1, lines - 1)])
        low = problem.lows[line]
        in_turn = np.full(len(own), -np.inf)
        aside = np.full(len(own), -np.inf)
        for candidate in range(problem.offsets[line], problem.offsets[line + 1]):
            score = scores[candidate]
            onward = score_from(future, problem.ends[candidate])
            cell = min((problem.starts[candidate] - low) // _GRID + 1, len(own) - 1)
            in_turn[cell] = max(in_turn[cell], score + onward)
            cell = min((problem.ends[candidate] - low) // _GRID, len(own) - 1)
            in_turn[cell] = max(in_turn[cell], score + onward - _ASIDE_NATS - max(score, 0) / 3)
            cell = min(cell + MOST_EARLY // _GRID, len(own) - 1)
            for later in range(max(0, cell - MOST_EARLY // _GRID), cell + 1):
                aside[later] = max(aside[later], score - _ASIDE_NATS - max(score, 0) / 3)
        best_in_turn = -np.inf
        for cell in range(len(own) - 1, -1, -1):
            best_in_turn = max(best_in_turn, in_turn[cell])
            in_place = max(skips[line], aside[cell])
            own[cell] = max(best_in_turn, in_place + score_from(future, low + cell * _GRID))
    return ahead, offsets


@compiled
def score_from(future: Future, frame: int) -> float:
    return float(future.scores[min(max(frame - future.low, 0) // _GRID, len(future.scores) - 1)])
