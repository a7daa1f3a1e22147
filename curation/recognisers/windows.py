"""Cutting a long recording into windows at its pauses, a window in memory at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.records import SAMPLES_PER_MS, Span

FRAME_MS = 20  # the step at which loudness is measured
FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS
_PAUSE_FRAMES = 15
_MARGIN_FRAMES = 25  # of quiet, left before and after a window's sound
_SILENT_DBFS = -75
_ABOVE_FLOOR_DB = 4


class Window(NamedTuple):
    start_ms: int
    samples: Floats

    @property
    def span(self) -> Span:
        return Span(self.start_ms, self.start_ms + len(self.samples) * FRAME_MS // FRAME_SAMPLES)


def frame_levels(samples: Floats) -> Floats:
    """dB of each 20 ms, after a first difference that takes out hum and rumble."""
    frames = np.diff(samples, prepend=samples[:1])[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]
    levels: Floats = 10 * np.log10(np.square(frames).reshape(-1, FRAME_SAMPLES).mean(axis=1) + 1e-12)
    return levels


def sounding(samples: Floats) -> np.typing.NDArray[np.bool_]:
    """The frames that stand out from the window's own background, in the low or the high frequencies."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    found = np.zeros(len(frames), bool)
    if not len(frames):
        return found
    for levels in (frame_levels(samples), 10 * np.log10(frames.var(axis=1) + 1e-12)):
        found |= levels > max(_SILENT_DBFS, np.percentile(levels, 10) + _ABOVE_FLOOR_DB)
    return found


def windows(recording: Recording, longest_ms: int) -> Iterator[Window]:
    """Each window knows its own start, so no error can build up. Silence before and after sound is skipped."""
    start, longest = 0, longest_ms // FRAME_MS
    while (left := (recording.duration_ms - start) // FRAME_MS) >= _PAUSE_FRAMES:
        samples = recording.read(Span(start, start + min(left, longest) * FRAME_MS))
        loud = np.flatnonzero(sounding(samples))
        skip = (int(loud[0]) if len(loud) else longest) - _MARGIN_FRAMES
        if skip > _MARGIN_FRAMES:
            start += skip * FRAME_MS
            continue
        cut = len(samples) // FRAME_SAMPLES
        if left > longest:
            quiet = np.convolve(frame_levels(samples), np.ones(_PAUSE_FRAMES), "valid")
            earliest = longest * 2 // 3
            cut = earliest + int(np.argmin(quiet[earliest:])) + _PAUSE_FRAMES // 2
        if len(inside := loud[loud < cut]):
            yield Window(start, samples[: min(cut, int(inside[-1]) + _MARGIN_FRAMES) * FRAME_SAMPLES])
        start += cut * FRAME_MS
