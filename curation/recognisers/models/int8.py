"""A linear layer in 8-bit integers, through oneDNN's kernels for x86 processors."""

import functools
import platform

import numpy as np
import torch
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.compiled import compiled

# Seven bits, because without VNNI two products are added in 16 bits, where 2 * 255 * 127 would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT = 127
_ZERO_POINT = 128


@functools.cache
def is_available() -> bool:
    """On other processors these kernels are missing or slower than floats."""
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and all(hasattr(torch.ops.onednn, name) for name in ("qlinear_prepack", "qlinear_pointwise"))


class Int8Linear:
    """Each row of the weights has its own scale, and so has each frame of the input."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        integers, scales = _quantised(weight.contiguous().numpy(), _LARGEST_WEIGHT, 0)
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(integers.view(np.int8)), None)
        self._scales = torch.from_numpy(scales)
        self._zero_points = torch.zeros(len(scales), dtype=torch.int64)
        self._bias = bias

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        integers, scales = _quantised(values.contiguous().numpy(), _LARGEST_INPUT, _ZERO_POINT)
        inputs = (torch.from_numpy(integers), 1.0, _ZERO_POINT)
        weights = (self._packed, self._scales, self._zero_points, None)
        product = torch.ops.onednn.qlinear_pointwise(*inputs, *weights, 1.0, 0, torch.float32, "none", [], "")
        return torch.addcmul(self._bias, product, torch.from_numpy(scales)[:, None], out=product)


@compiled
def _quantised(rows: Floats, largest: int, zero_point: int) -> tuple[NDArray[np.uint8], Floats]:
    integers = np.empty(rows.shape, np.uint8)
    scales = np.empty(len(rows), np.float32)
    bits = rows.view(np.int32)
    peak = np.empty(1, np.int32)
    for row in range(len(rows)):
        # Without their sign, floats sort as their bits do, and a maximum of integers is vectorised.
        most = np.int32(1 << 23)
        for column in range(rows.shape[1]):
            most = max(most, np.int32(bits[row, column] & 0x7FFFFFFF))
        peak[0] = most
        scales[row] = max(peak.view(np.float32)[0], 1e-20) / largest
        factor = np.float32(1 / scales[row])
        for column in range(rows.shape[1]):
            integers[row, column] = np.int32(np.rint(rows[row, column] * factor)) + zero_point
    return integers, scales
