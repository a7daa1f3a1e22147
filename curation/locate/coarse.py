"""A quick first search: a quarter second of a clip's spectrum against every quarter second of a recording's.

One matrix product tries all the clips at once. It only proposes places; waveforms then decide.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.correlation import PER_MS, narrow
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.records import Span

HOP_MS = 16
_HOP = HOP_MS * PER_MS
_WINDOW = 384  # samples
_SLICES = 5  # the spectra in a patch
_SLICE_HOPS = 3  # between them
PATCH_SAMPLES = (_SLICES - 1) * _SLICE_HOPS * _HOP + _WINDOW
_BAND_EDGES = np.unique(np.geomspace(7, 150, 32).astype(int))  # bins: 150 to 3100 Hz
_BLOCK_MS = 1875 * HOP_MS
_PATCHES_AT_ONCE = 512
PER_RECORDING = 3


def patches(samples: Floats) -> Floats:
    """A unit vector for each hop, whatever the gain."""
    frames = sliding_window_view(samples, _WINDOW)[::_HOP] * np.hanning(_WINDOW).astype(np.float32)
    spectrum = fft.rfft(frames)[:, : _BAND_EDGES[-1]]
    bands = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, _BAND_EDGES[:-1], axis=1) ** 0.25
    stacked = sliding_window_view(bands, (_SLICES - 1) * _SLICE_HOPS + 1, axis=0)[:, :, ::_SLICE_HOPS]
    vectors = stacked.reshape(len(stacked), -1)
    vectors = vectors - vectors.mean(axis=1, keepdims=True)
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
    return unit


def likeliest_places(recording: Recording, wanted: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """For each wanted patch, its best few likenesses in the recording, each from another block, and their times."""
    scores, times = (
        np.full((len(wanted), PER_RECORDING), -1, np.float32),
        np.zeros((len(wanted), PER_RECORDING), np.int64),
    )
    for start in range(0, recording.duration_ms, _BLOCK_MS):
        own = patches(
            narrow(recording.read(Span(start, min(start + _BLOCK_MS, recording.duration_ms) + PATCH_SAMPLES // PER_MS)))
        )
        for first in range(0, len(wanted), _PATCHES_AT_ONCE):
            alike = wanted[first : first + _PATCHES_AT_ONCE] @ own.T
            rows, at = np.arange(first, first + len(alike)), alike.argmax(axis=1)
            best, weakest = alike[rows - first, at], scores[rows].argmin(axis=1)
            better = best > scores[rows, weakest]
            scores[rows[better], weakest[better]] = best[better]
            times[rows[better], weakest[better]] = start + HOP_MS * at[better]
    return scores, times
