"""From the candidates' probabilities to one span for each line."""

from typing import NamedTuple

import numpy as np

from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.problem import NONE, Doubles
from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS

EXACT_FRAMES = 250 // FRAME_MS
_NEGLIGIBLE = 1e-4
_EDGE_QUANTILES = (0.4, 0.8)


class Choice(NamedTuple):
    """For each line."""

    rows: Integers  # its candidate, or NONE
    starts: Integers  # its edges, which may lie between those of several candidates
    ends: Integers
    exact: Doubles  # the probability of all the candidates that have nearly the same edges
    right: Doubles  # that of all the candidates that mostly overlap it
    spoken: Doubles  # that of all its candidates


def choose(candidates: Candidates, probabilities: Doubles, lines: int) -> Choice:
    return _choose(candidates.offsets(lines), candidates.starts, candidates.ends, probabilities)


@compiled
def _choose(offsets: Integers, starts: Integers, ends: Integers, probabilities: Doubles) -> Choice:
    """The candidate that is likeliest to be exact. Among those that are alike, its own probability decides."""
    lines = len(offsets) - 1
    edges = np.zeros((2, lines), np.int64)
    choice = Choice(np.full(lines, NONE), edges[0], edges[1], np.zeros(lines), np.zeros(lines), np.zeros(lines))
    for line in range(lines):
        likely = offsets[line] + np.flatnonzero(probabilities[offsets[line] : offsets[line + 1]] > _NEGLIGIBLE)
        choice.spoken[line] = probabilities[likely].sum()
        alike = np.zeros(len(likely))
        best_alike = np.zeros(len(likely))
        best = 0.0
        for row in likely:
            exact = 0.0
            close = 0.0
            for rank, other in enumerate(likely):
                miss = max(abs(starts[row] - starts[other]), abs(ends[row] - ends[other]))
                shared = min(ends[row], ends[other]) - max(starts[row], starts[other])
                spanned = max(ends[row], ends[other]) - min(starts[row], starts[other])
                exact += probabilities[other] * (miss <= EXACT_FRAMES)
                alike[rank] = probabilities[other] * (2 * shared >= spanned)
                close += probabilities[other] * max(0, 1 - miss / EXACT_FRAMES)
            if exact + alike.sum() + close > best:
                best = exact + alike.sum() + close
                best_alike = alike.copy()
                choice.rows[line] = row
                choice.exact[line] = exact
                choice.right[line] = alike.sum()
        if best > 0:
            choice.starts[line] = -late_edge(-starts[likely], best_alike)
            choice.ends[line] = late_edge(ends[likely], best_alike)
    return choice


@compiled
def late_edge(edges: Integers, probabilities: Doubles) -> int:
    """The mean of a range of quantiles, which does not leap between two likely edges as a median would.

    It lies a little late, because it is worse to cut off a word than to take in a moment too much.
    """
    low = _EDGE_QUANTILES[0] * probabilities.sum()
    high = _EDGE_QUANTILES[1] * probabilities.sum()
    total = 0.0
    below = 0.0
    for row in np.argsort(edges):
        total += edges[row] * max(0.0, min(below + probabilities[row], high) - max(below, low))
        below += probabilities[row]
    return int(np.rint(total / (high - low)))
