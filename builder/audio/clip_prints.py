"""A few loudness levels from the middle of each clip, by which a cut shows that it has the right sound.

A recording's fingerprint samples only some seconds of it. These prints find a stretch that was replaced in between.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.records import SAMPLES_PER_MS, Span
from childes_aligned.metadata.statuses import MediaStatus

_LEVELS = 20
_MIDDLE_MS = 1000
_DECIMATION = 8  # what is left, up to 1 kHz, survives the poorest encoding
_STEPS_PER_DB = 2
_FLOOR_DB = -100
_RANGE_DB = 20  # quieter parts are where encoders differ
_FLAT_DB = 2  # two prints that both vary less than this agree
_MIN_CORRELATION = 0.2  # low, because one false alarm would refuse a whole recording
_AUDIBLE_DB = -60
_LEAST_ERASED = 2  # levels that were audible, and are now digital silence
_PRINT = np.dtype([("start_ms", "<u4"), ("end_ms", "<u4"), ("levels", "u1", _LEVELS)])


def middle_of(clip: Span) -> Span:
    start = clip.start_ms + max(0, clip.duration_ms - _MIDDLE_MS) // 2
    return Span(start, min(clip.end_ms, start + _MIDDLE_MS))


def take_prints(read: Callable[[Span], Floats], clips: Iterable[Span]) -> bytes:
    prints = [(*clip, _levels(read(middle_of(clip)))) for clip in sorted(set(clips)) if clip.duration_ms >= _LEVELS]
    return np.array(prints, _PRINT).tobytes()


class ClipPrints:
    def __init__(self, stored: bytes) -> None:
        if len(stored) % _PRINT.itemsize:
            raise ReleaseError("The clip prints in recordings.parquet are malformed. Fetch or make the release again.")
        prints = np.frombuffer(stored, _PRINT)
        spans = map(Span, prints["start_ms"].tolist(), prints["end_ms"].tolist())
        self._rows = {span: row for row, span in enumerate(spans)}
        self._levels = prints["levels"]

    def mismatch(self, clip: Span, samples: Floats) -> MediaStatus | None:
        """BLANK if the clip's speech has been erased, or ANOTHER_EDIT if it clearly has another sound."""
        if clip not in self._rows:
            return None
        first, last = ((ms - clip.start_ms) * SAMPLES_PER_MS for ms in middle_of(clip))
        found = _levels(samples[first:last])
        stored = self._levels[self._rows[clip]]
        if found.tobytes() == stored.tobytes():
            return None
        was_loud = stored > (_AUDIBLE_DB - _FLOOR_DB) * _STEPS_PER_DB
        if np.count_nonzero(was_loud & (found == 0)) >= _LEAST_ERASED:
            return MediaStatus.BLANK
        a = _shape(found)
        b = _shape(stored)
        flat = _LEVELS * _FLAT_DB**2
        correlation = (a @ b + flat) / math.sqrt((a @ a + flat) * (b @ b + flat))
        return MediaStatus.ANOTHER_EDIT if correlation < _MIN_CORRELATION else None


def _levels(samples: Floats) -> NDArray[np.uint8]:
    whole = len(samples) // (_LEVELS * _DECIMATION) * _LEVELS * _DECIMATION
    low = (samples[:whole].reshape(-1, _DECIMATION) @ np.ones(_DECIMATION, np.float32)).reshape(_LEVELS, -1)
    without_hum = low[:, 1:] - low[:, :-1]
    power = np.einsum("ij,ij->i", without_hum, without_hum) / (low.shape[1] * _DECIMATION**2)
    decibels = 10 * np.log10(power + 10 ** (_FLOOR_DB / 10))
    levels: NDArray[np.uint8] = np.minimum((decibels - _FLOOR_DB) * _STEPS_PER_DB + 0.5, 255).astype(np.uint8)
    return levels


def _shape(levels: NDArray[np.uint8]) -> NDArray[np.float64]:
    decibels = levels / _STEPS_PER_DB
    floored: NDArray[np.float64] = np.maximum(decibels, decibels.max() - _RANGE_DB)
    return floored - float(floored.mean())
