"""Telling whether a file is the recording that a release was timed on.

A fingerprint is up to seventeen one-second loudness contours in a single band. It survives re-encoding, is checked
without a full decode, and holds nothing from which speech could be recovered.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.records import SAMPLE_RATE, SAMPLES_PER_MS, Span
from childes_aligned.metadata.storage.digests import digest

HOP_MS = 20
WINDOW_MS = 40
POINTS = 48
PROBE_MS = HOP_MS * (POINTS - 1) + WINDOW_MS
CODEC_DELAY_MS = 160  # the most by which an encoder's delay moves the sound
_BAND_HZ = (200, 1900)  # what even 8 kb/s keeps
_RANGE_DB = 25  # quieter parts are where encoders differ
_FLOOR = 1e-8  # -80 dB: below it lies dither
_STEPS_PER_DB = 2.5
_MIN_CORRELATION = 0.8
_LEAST_PROBES = 2
_LIVELY_DB = 3
_PROBE = np.dtype([("start_ms", "<u4"), ("levels", "u1", POINTS)])

Contour = NDArray[np.float64]


class Match(NamedTuple):
    offset_ms: float  # how much later the file has each sound
    mismatch_ms: int | None  # the first probe that is not there


def take(recording: Recording, first_clip_ms: int | None = None) -> bytes:
    """From each four places on a grid, the liveliest. The grid lets two copies choose the same places.

    One more lies at the first clip, so that no cut between it and the end can pass for a constant offset.
    """
    step = 1000 * 2 ** max(1, math.ceil(math.log2(max(recording.duration_ms, 1) / 64_000)))
    starts = range(0, recording.duration_ms - PROBE_MS + 1, step)
    groups = [starts[first : first + 4] for first in range(0, len(starts), 4)]
    if groups and first_clip_ms is not None:
        first_clip_ms = min(first_clip_ms, recording.duration_ms - PROBE_MS)
        groups.insert(0, range(first_clip_ms, first_clip_ms + 1))
    probes = []
    for group in groups:
        options = {start: _contours(recording, start, 0)[0] for start in group}
        best = max(options, key=lambda start: _liveliness(options[start]))
        probes.append((best, np.clip(np.round((options[best] + 100) * _STEPS_PER_DB), 0, 255)))
    return np.array(probes, _PROBE).tobytes()


def match(recording: Recording, fingerprint: bytes, around_ms: int = 0) -> Match:
    """Look for every probe that the file is long enough to hold, at one common offset near `around_ms`."""
    probes = [
        (at, c) for at, c in _probes(fingerprint) if at + around_ms <= recording.duration_ms - PROBE_MS + CODEC_DELAY_MS
    ]
    if not probes:
        return Match(around_ms, None)
    lags = np.arange(-CODEC_DELAY_MS, CODEC_DELAY_MS + 1)
    fits = np.array([_fit(_contours(recording, at + around_ms, CODEC_DELAY_MS), c) for at, c in probes])
    total = fits.mean(axis=0)
    best = int(np.argmax(total))
    # Lossy coding blurs the peak, and a steady sound has none: only a clear gain moves the clips.
    if not around_ms and (abs(lags[best]) <= 2 or total[best] - total[CODEC_DELAY_MS] < 0.005):
        best = CODEC_DELAY_MS
    absent = [at for (at, _), fit in zip(probes, fits[:, best], strict=True) if fit < _MIN_CORRELATION]
    if best in (0, len(lags) - 1):  # the peak lies further out
        absent = [probes[0][0]]
    return Match(around_ms + int(lags[best]), absent[0] if absent else None)


def shifted_by(recording: Recording, fingerprint: bytes, extra_ms: int) -> int | None:
    """The offset of a copy that is `extra_ms` longer, if all the difference lies before the first clip."""
    probes = _probes(fingerprint)
    if len(probes) < _LEAST_PROBES or np.ptp(probes[0][1]) < _LIVELY_DB or probes[0][0] + extra_ms < -CODEC_DELAY_MS:
        return None
    # The two ends may be padded differently too, by as much as an encoder does.
    for around_ms in (extra_ms, extra_ms - 2 * CODEC_DELAY_MS, extra_ms + 2 * CODEC_DELAY_MS):
        found = match(recording, fingerprint, max(around_ms, -probes[0][0]))
        if found.mismatch_ms is None:
            return round(found.offset_ms)
    return None


def key_of(fingerprint: bytes) -> str | None:
    """A key that two copies of one file share, whichever clips they have. None if the sound is too steady to tell."""
    lively = [(start, contour) for start, contour in _probes(fingerprint) if np.ptp(contour) > 2 * _LIVELY_DB]
    return digest(lively[-1][0], lively[-1][1].tobytes()) if lively else None


def _probes(fingerprint: bytes) -> list[tuple[int, Contour]]:
    if len(fingerprint) % _PROBE.itemsize or len(fingerprint) > 64 * _PROBE.itemsize:
        raise ReleaseError("A fingerprint in recordings.parquet is malformed. Fetch or make the release again.")
    return [(int(p["start_ms"]), p["levels"] / _STEPS_PER_DB - 100) for p in np.frombuffer(fingerprint, _PROBE)]


def _contours(recording: Recording, start_ms: int, reach_ms: int) -> Contour:
    """The contour in dB at each millisecond within `reach_ms` of a place."""
    guard = 32
    samples = recording.read(Span(start_ms - reach_ms - guard, start_ms + PROBE_MS + reach_ms + guard), exact=False)
    levels = _levels(samples)[guard:-guard]
    return sliding_window_view(levels, PROBE_MS - WINDOW_MS + 1)[:, ::HOP_MS]


def _levels(samples: Floats) -> Contour:
    """The band's level in a window that starts at each millisecond."""
    size = -(-len(samples) // 4096) * 4096
    spectrum = np.fft.rfft(samples, size)[: size // 8 + 1]  # 4 kHz sampling is enough for the band
    band = np.fft.irfft(spectrum * _band_filter(size))[: len(samples) // 4] / 4
    energy = np.cumsum(np.append(0, np.square(band, dtype=np.float64)))[:: SAMPLES_PER_MS // 4]
    return np.asarray(10 * np.log10((energy[WINDOW_MS:] - energy[:-WINDOW_MS]) / (4 * WINDOW_MS) + _FLOOR), float)


@functools.lru_cache(maxsize=4)
def _band_filter(size: int) -> Floats:
    """A short filter, so that a level depends on nothing beyond the guard around it."""
    low, high = (2 * hz / SAMPLE_RATE for hz in _BAND_HZ)
    taps = np.arange(-256, 257)
    kernel = (high * np.sinc(high * taps) - low * np.sinc(low * taps)) * np.blackman(len(taps))
    return np.abs(np.fft.rfft(kernel, size)[: size // 8 + 1]).astype(np.float32)


def _shape(contours: Contour) -> Contour:
    floored = np.maximum(contours, contours.max(axis=-1, keepdims=True) - _RANGE_DB)
    shape: Contour = floored - floored.mean(axis=-1, keepdims=True)
    return shape


def _liveliness(contour: Contour) -> float:
    return float(_shape(contour).std() + 0.1 * contour.max())


def _fit(candidates: Contour, wanted: Contour) -> Contour:
    """Correlation, except that two contours that are both flat to within rounding agree."""
    a, b = _shape(candidates), _shape(wanted)
    flat = 0.1 * len(b)
    fit: Contour = (a @ b + flat) / np.sqrt(((a * a).sum(axis=-1) + flat) * (b @ b + flat))
    return fit
