"""The transcript's own bullets as evidence, once their offset, drift and reliability in this recording are known."""

from collections.abc import Sequence

import numpy as np

from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.align.joint.problem import Doubles
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS

_NEIGHBOURS = 15  # on each side
_LEAST_SURE_LINES = 4
_LEAST_SPREAD = 4  # frames
_ANYWHERE = 500  # frames: how far a wrong bullet may be from its line
_INLIER_SPREADS = 4
_UNTESTED_SPREAD = 40.0
_UNTESTED_RELIABILITY = 0.3
_ROOM_PERCENTILE = 15
_MOST_DRIFT = 0.1


class _Edge:
    """Where one edge of each line is expected. No line has a say in its own offset."""

    def __init__(self, bullets: Doubles, found: Doubles, sure: Integers, inward: int) -> None:
        self.expected = bullets.copy()
        self.limit = bullets.copy()  # which a line seldom goes beyond, however loose its bullet
        self.spread = _UNTESTED_SPREAD
        self.reliability = _UNTESTED_RELIABILITY
        if len(sure) < _LEAST_SURE_LINES:
            return
        errors = (found - bullets)[sure]
        half = len(sure) // 2
        slopes = (errors[-half:] - errors[:half]) / np.maximum(bullets[sure[-half:]] - bullets[sure[:half]], 1)
        drift = np.clip(np.median(slopes), -_MOST_DRIFT, _MOST_DRIFT)
        levels = errors - drift * bullets[sure]
        numbers = np.arange(len(bullets))
        width = min(2 * _NEIGHBOURS, len(sure) - 1)
        firsts = np.clip(np.searchsorted(sure, numbers) - _NEIGHBOURS, 0, len(sure) - 1 - width)
        near = firsts[:, None] + np.arange(width)
        near += sure[near] >= numbers[:, None]
        self.expected += drift * bullets + np.median(levels[near], axis=1)
        self.limit += drift * bullets + inward * np.percentile(inward * levels[near], _ROOM_PERCENTILE, axis=1)
        misses = np.abs(found - self.expected)[sure]
        self.spread = max(_LEAST_SPREAD, 2 * float(np.percentile(misses, 40)))
        self.reliability = min(0.95, (misses < _INLIER_SPREADS * self.spread).sum() / (len(sure) + 2))

    def log_odds(self, lines: Integers, frames: Integers) -> Doubles:
        density = np.exp(-np.abs(frames - self.expected[lines]) / self.spread) / (2 * self.spread)
        odds: Doubles = np.log(1 - self.reliability + self.reliability * density * _ANYWHERE)
        return odds


class BulletModel:
    """Starts and ends are judged apart: where each bullet starts as the last one ends, only the ends say much."""

    def __init__(self, lines: Sequence[Line], starts: Integers, ends: Integers, sure: Integers) -> None:
        self._has_bullet = np.array([line.bullet is not None for line in lines])
        bullets = np.array([line.bullet or (0, 0) for line in lines], np.float64) / FRAME_MS
        sure = sure[self._has_bullet[sure]]
        self._start = _Edge(bullets[:, 0], starts.astype(np.float64), sure, 1)
        self._end = _Edge(bullets[:, 1], ends.astype(np.float64), sure, -1)
        self._containment = float(self._inside(sure, starts[sure], ends[sure]).sum() + 1) / (len(sure) + 3)

    def cues(self, lines: Integers, starts: Integers, ends: Integers) -> Cues:
        has_bullet = self._has_bullet[lines]
        return {
            "bullet_start": has_bullet * self._start.log_odds(lines, starts) / 2,
            "bullet_end": has_bullet * self._end.log_odds(lines, ends) / 2,
            "bullet_holds": has_bullet * self._containment * (2 * self._inside(lines, starts, ends) - 1),
        }

    def _inside(self, lines: Integers, starts: Integers, ends: Integers) -> Doubles:
        outside = np.maximum(self._start.limit[lines] - starts, 0) + np.maximum(ends - self._end.limit[lines], 0)
        inside: Doubles = 1 / (1 + (outside / 30) ** 2)
        return inside
