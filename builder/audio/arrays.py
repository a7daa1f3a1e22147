"""The two forms of audio samples, and conversions between them."""

import numpy as np
import soxr
from numpy.typing import NDArray

from childes_aligned.metadata.ranges import Range

Floats = NDArray[np.float32]
Samples = NDArray[np.int16]


def to_int16(samples: Floats) -> Samples:
    return np.asarray(np.clip(np.rint(samples * np.float32(32768)), -32768, 32767), np.int16)


def to_floats(samples: Samples) -> Floats:
    return np.asarray(samples / np.float32(32768), np.float32)


def check_rate(rate: int) -> None:
    Range(1000, 192_000).check("The sampling rate", rate, whole=True)


def at_rate(samples: Floats, rate: int, new_rate: int) -> Floats:
    """Resample a clip and round it to 16 bits again, so that it is the same whether it is stored or not."""
    if rate == new_rate:
        return samples
    return to_floats(to_int16(soxr.resample(samples, rate, new_rate, "VHQ")))
