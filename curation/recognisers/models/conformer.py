"""Parakeet's FastConformer encoder, read straight from its weights file.

It does the arithmetic of transformers' ParakeetEncoder for one window at a time. It exists so that the linear layers
can be int8, and so that a worker neither imports transformers nor holds 2.4 GB of floats.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models.int8 import Int8Linear
from childes_aligned.metadata.records import SAMPLE_RATE

Layer = Callable[[Tensor], Tensor]

HOP_SAMPLES = 160
SUBSAMPLING = 8
_WINDOW_SAMPLES = 400
_FFT = 512
_PREEMPHASIS = 0.97
_PEAK = 0.5  # each window is scaled to this, so that the recording's gain cannot matter
_NORM_EPSILON = 1e-5


class Shape(NamedTuple):
    layers: int
    heads: int
    width: int
    mel_bands: int
    scale_input: bool
    most_frames: int


class Weights:
    """Tensors by name, on one device and in one precision."""

    def __init__(self, path: Path, device: torch.device, dtype: torch.dtype) -> None:
        self.path = path
        self.device = device
        self.is_int8 = dtype == torch.int8
        self.dtype = torch.float32 if self.is_int8 else dtype

    def exact(self, name: str) -> Tensor:
        # Opened anew each time, because the pages of a file that stays mapped count as this process's memory.
        with safe_open(self.path, "pt") as file:
            tensor: Tensor = file.get_tensor(name).float()
        return tensor

    def bias(self, layer: str) -> Tensor:
        with safe_open(self.path, "pt") as file:
            if f"{layer}.bias" in file.keys():  # noqa: SIM118
                return self.exact(f"{layer}.bias").clone()
            return torch.zeros(file.get_slice(f"{layer}.weight").get_shape()[0])

    def placed(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype, copy=True)

    def pair(self, layer: str) -> tuple[Tensor, Tensor]:
        return self.placed(self.exact(f"{layer}.weight")), self.placed(self.bias(layer))

    def norm(self, layer: str) -> Layer:
        weight, bias = self.pair(layer)
        return lambda values: functional.layer_norm(values, weight.shape, weight, bias, _NORM_EPSILON)

    def linear(self, *layers: str, quantise: bool = True) -> Layer:
        """Several layers that take the same input become one."""
        parts = [self.exact(f"{layer}.weight").flatten(1) for layer in layers]
        weight = torch.cat(parts) if len(parts) > 1 else parts[0]
        bias = torch.cat([self.bias(layer) for layer in layers])
        if self.is_int8 and quantise:
            return Int8Linear(weight, bias)
        weight = self.placed(weight)
        bias = self.placed(bias)
        return lambda values: functional.linear(values, weight, bias)


class Encoder:
    def __init__(self, weights: Weights, shape: Shape) -> None:
        self._weights = weights
        self._filters = torch.from_numpy(_mel_filters(shape.mel_bands))
        self._convolutions = [weights.pair(f"encoder.subsampling.layers.{number}") for number in (0, 2, 3, 5, 6)]
        self._projection = weights.linear("encoder.subsampling.linear", quantise=False)
        self._scale = shape.width**0.5 if shape.scale_input else 1.0
        rates = 10_000 ** -(torch.arange(0, shape.width, 2) / shape.width)
        angles = torch.arange(shape.most_frames - 1, -shape.most_frames, -1)[:, None] * rates
        positions = weights.placed(torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1))
        self._blocks = [_Block(weights, f"encoder.layers.{n}", shape.heads, positions) for n in range(shape.layers)]

    def __call__(self, samples: Floats) -> Tensor:
        """One row for each 80 ms."""
        state = self._subsampled(self._weights.placed(self._log_mel(samples))) * self._scale
        for block in self._blocks:
            state = block(state)
        return state

    def _log_mel(self, samples: Floats) -> Tensor:
        audio = torch.from_numpy(samples * np.float32(_PEAK / max(float(np.abs(samples).max()), 1e-9)))
        audio = torch.cat([audio[:1], audio[1:] - _PREEMPHASIS * audio[:-1]])
        window = torch.hann_window(_WINDOW_SAMPLES, periodic=False)
        spectrum = torch.stft(
            audio, _FFT, HOP_SAMPLES, _WINDOW_SAMPLES, window, pad_mode="constant", return_complex=True
        )
        power = spectrum.real.square() + spectrum.imag.square()
        bands = torch.log(self._filters @ power + 2**-24).T[: len(samples) // HOP_SAMPLES]
        return (bands - bands.mean(dim=0)) / (bands.std(dim=0) + _NORM_EPSILON)

    def _subsampled(self, bands: Tensor) -> Tensor:
        first, *rest = self._convolutions
        kernel = first[0].to(memory_format=torch.channels_last)
        state = functional.conv2d(bands[None, None], kernel, first[1], stride=2, padding=1).relu_()
        for depthwise, pointwise in zip(rest[::2], rest[1::2], strict=True):
            state = functional.conv2d(state, *depthwise, stride=2, padding=1, groups=state.shape[1])
            state = functional.conv2d(state, *pointwise).relu_()
        return self._projection(state[0].transpose(0, 1).flatten(1))


class _Block:
    def __init__(self, weights: Weights, name: str, heads: int, positions: Tensor) -> None:
        self._first = _feed_forward(weights, name, 1)
        self._attention = _Attention(weights, name, heads, positions)
        self._convolution = _Convolution(weights, name)
        self._second = _feed_forward(weights, name, 2)
        self._norm = weights.norm(f"{name}.norm_out")

    def __call__(self, state: Tensor) -> Tensor:
        state.add_(self._first(state), alpha=0.5)
        state.add_(self._attention(state))
        state.add_(self._convolution(state))
        state.add_(self._second(state), alpha=0.5)
        return self._norm(state)


def _feed_forward(weights: Weights, block: str, number: int) -> Layer:
    norm = weights.norm(f"{block}.norm_feed_forward{number}")
    widen = weights.linear(f"{block}.feed_forward{number}.linear1")
    narrow = weights.linear(f"{block}.feed_forward{number}.linear2")
    return lambda state: narrow(functional.silu(widen(norm(state)), inplace=True))


class _Attention:
    """Self-attention with relative positions, whose keys are worked out once."""

    def __init__(self, weights: Weights, block: str, heads: int, positions: Tensor) -> None:
        name = f"{block}.self_attn"
        self._heads = heads
        self._norm = weights.norm(f"{block}.norm_self_att")
        self._inputs = weights.linear(f"{name}.q_proj", f"{name}.k_proj", f"{name}.v_proj")
        self._output = weights.linear(f"{name}.o_proj")
        self._content_bias = weights.placed(weights.exact(f"{name}.bias_u"))[:, None]
        self._position_bias = weights.placed(weights.exact(f"{name}.bias_v"))[:, None]
        keys = weights.linear(f"{name}.relative_k_proj")(positions)
        self._position_keys = keys.view(len(keys), heads, -1).transpose(0, 1).contiguous()

    def __call__(self, state: Tensor) -> Tensor:
        frames = len(state)
        queries, keys, values = self._inputs(self._norm(state)).view(frames, 3, self._heads, -1).permute(1, 2, 0, 3)
        middle = self._position_keys.shape[1] // 2
        position_keys = self._position_keys[:, middle - frames + 1 : middle + frames]
        by_distance = (queries + self._position_bias) @ position_keys.mT
        # Each row is moved one place further, which turns distances into positions.
        by_position = by_distance.as_strided(
            (self._heads, frames, frames), (by_distance.stride(0), 2 * frames - 2, 1), frames - 1
        )
        scale = queries.shape[2] ** -0.5
        scores = torch.baddbmm(by_position, queries + self._content_bias, keys.mT, beta=scale, alpha=scale)
        return self._output((scores.softmax(dim=2) @ values).transpose(0, 1).flatten(1))


class _Convolution:
    """The batch norm is folded into the depthwise kernel."""

    def __init__(self, weights: Weights, block: str) -> None:
        name = f"{block}.conv"
        self._norm = weights.norm(f"{block}.norm_conv")
        self._widen = weights.linear(f"{name}.pointwise_conv1")
        self._narrow = weights.linear(f"{name}.pointwise_conv2")
        deviation = (weights.exact(f"{name}.norm.running_var") + _NORM_EPSILON).sqrt()
        scale = weights.exact(f"{name}.norm.weight") / deviation
        centred = weights.bias(f"{name}.depthwise_conv") - weights.exact(f"{name}.norm.running_mean")
        kernel = weights.exact(f"{name}.depthwise_conv.weight") * scale[:, None, None]
        self._kernel = weights.placed(kernel[:, :, None])
        self._bias = weights.placed(centred * scale + weights.bias(f"{name}.norm"))

    def __call__(self, state: Tensor) -> Tensor:
        gated = functional.glu(self._widen(self._norm(state)), dim=1)
        image = gated[None, None].permute(0, 3, 1, 2)  # channels last, so nothing is copied
        padding = (0, self._kernel.shape[3] // 2)
        mixed = functional.conv2d(image, self._kernel, self._bias, padding=padding, groups=len(self._kernel))
        return self._narrow(functional.silu(mixed[0, :, 0].T, inplace=True))


def _mel_filters(bands: int) -> Floats:
    """Slaney's: the scale is linear up to 1 kHz and logarithmic above, and each triangle has the same area."""
    knee_hz = 1000
    knee_mels = 15
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, knee_mels + np.log(SAMPLE_RATE / 2 / knee_hz) / log_step, bands + 2)
    edges_hz = np.where(mels < knee_mels, mels * knee_hz / knee_mels, knee_hz * np.exp(log_step * (mels - knee_mels)))
    hz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    triangles = [np.interp(hz, edges_hz[n : n + 3], [0, 2 / (edges_hz[n + 2] - edges_hz[n]), 0]) for n in range(bands)]
    return np.array(triangles, np.float32)
