"""The transcript's own bullets as evidence, once their offset, drift and reliability in this recording are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.script import Line
from childes_aligned.curation.recognisers.windows import FRAME_MS

_NEIGHBOURS = 15
_LEAST_SURE_LINES = 5
_LEAST_SPREAD = 5  # frames
_ANYWHERE = 500  # frames: how far a wrong bullet may be from its line
_INLIER_SPREADS = 4


class _Edge(NamedTuple):
    at: Floats
    offsets: Floats
    spread: float
    reliability: float

    def scores(self, frame: float, low: int, high: int) -> Floats:
        expected = frame + np.interp(frame, self.at, self.offsets)
        density = np.exp(-abs(np.arange(low, high + 1) - expected) / self.spread) / (2 * self.spread)
        return np.log1p(self.reliability / (1 - self.reliability) * density * _ANYWHERE).astype(np.float32)


_UNTESTED = _Edge(np.zeros(1, np.float32), np.zeros(1, np.float32), 40, 0.3)


class BulletModel:
    """Starts and ends are judged apart: where each bullet starts as the last one ends, only the ends say much."""

    def __init__(self, sure: Sequence[tuple[Line, int, int]] = ()) -> None:
        pairs = np.array([(*line.bullet, start, end) for line, start, end in sure if line.bullet], float).reshape(-1, 4)
        self._edges = [_fit(pairs[:, n] / FRAME_MS, pairs[:, n + 2]) for n in (0, 1)]

    def scores(self, line: Line, low: int, high: int) -> tuple[Floats, Floats]:
        """For a start, and for an end, at each boundary."""
        if line.bullet is None:
            return np.zeros(high + 1 - low, np.float32), np.zeros(high + 1 - low, np.float32)
        starts, ends = (
            edge.scores(ms / FRAME_MS, low, high) for edge, ms in zip(self._edges, line.bullet, strict=True)
        )
        return starts, ends


def _fit(bullets: Floats, found: Floats) -> _Edge:
    if len(bullets) < _LEAST_SURE_LINES:
        return _UNTESTED
    order = np.argsort(bullets)
    at, errors = bullets[order], (found - bullets)[order]
    half = len(at) // 2
    drift = np.median((errors[-half:] - errors[:half]) / np.maximum(at[-half:] - at[:half], 1))
    # Each offset comes from the neighbours alone, so that a line cannot vouch for itself.
    near = (
        np.delete(np.arange(max(0, n - _NEIGHBOURS), min(len(at), n + _NEIGHBOURS + 1)), min(n, _NEIGHBOURS))
        for n in range(len(at))
    )
    level = errors - drift * at
    offsets = np.array([np.median(level[others]) for others in near]) + drift * at
    misses = abs(errors - offsets)
    spread = max(_LEAST_SPREAD, float(np.percentile(misses, 40)) / 0.5)
    inliers = (misses < _INLIER_SPREADS * spread).sum() / (len(at) + 2)
    return _Edge(at, offsets, spread, float(min(inliers, 0.95)))
