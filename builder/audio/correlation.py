"""Normalised cross-correlation, on which `locate` and `verify` rest."""

import numpy as np
import soxr
from scipy import fft

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.metadata.records import SAMPLE_RATE

RATE = 8000  # what the poorest copy of a clip still has
PER_MS = RATE // 1000


def narrow(samples: Floats, rate: int = SAMPLE_RATE) -> Floats:
    narrowed: Floats = soxr.resample(samples, rate, RATE)
    return narrowed


def correlate(clip: Floats, region: Floats) -> Floats:
    """From -1 to 1, for each place in the region at which the whole clip fits."""
    count, size = len(region) - len(clip) + 1, fft.next_fast_len(len(region), real=True)
    clip = clip - clip.mean()
    products = fft.irfft(fft.rfft(region, size) * fft.rfft(clip, size).conj(), size)[:count]
    sums, squares = (
        np.cumsum(np.append(0, values), dtype=np.float64) for values in (region, np.square(region, dtype=np.float64))
    )
    energy = squares[len(clip) :] - squares[:count] - (sums[len(clip) :] - sums[:count]) ** 2 / len(clip)
    # Over digital silence, rounding error would be divided by nearly nothing.
    scale = np.sqrt(np.maximum(energy, 1e-7 * energy.max() + 1e-12) * (clip @ clip + 1e-12))
    scores: Floats = np.clip(products / scale, -1, 1).astype(np.float32)
    return scores


def best_match(clip: Floats, region: Floats) -> tuple[int, float]:
    scores = correlate(clip, region)
    return (at := int(scores.argmax())), float(scores[at])
