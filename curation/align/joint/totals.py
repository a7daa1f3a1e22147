"""Sums and means of a value over any spans of frames, each in constant time."""

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.lines import Integers


class Totals:
    def __init__(self, values: NDArray[np.floating] | NDArray[np.bool_]) -> None:
        self.running = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, dtype=np.float64, out=self.running[1:])

    def sum(self, starts: Integers, ends: Integers) -> Floats:
        total = self.running.take(ends, axis=0, mode="clip") - self.running.take(starts, axis=0, mode="clip")
        return total.astype(np.float32)

    def mean(self, starts: Integers, ends: Integers) -> Floats:
        means: Floats = (self.sum(starts, ends).T / np.maximum(ends - starts, 1).astype(np.float32)).T
        return means
