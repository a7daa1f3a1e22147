"""A small convolutional network, run in NumPy, that labels each 20 ms. `benchmarks.simulator.fit_frames` fits it."""

import functools
from enum import IntEnum
from pathlib import Path

import numpy as np

from childes_aligned.builder.audio.arrays import Floats

WEIGHTS = Path(__file__).with_name("frames.npz")
DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9, 1)
REACH_FRAMES = 1 + sum(DILATIONS)  # on each side
VOICE_SIZE = 24


class Output(IntEnum):
    """The first columns of the output, which are log odds. The voice embedding follows them."""

    SPEECH = 0
    START = 1
    END = 2
    OVERLAP = 3
    CHILD = 4


def run(features: Floats) -> Floats:
    state = _convolved(features, "first", 1)
    for number, dilation in enumerate(DILATIONS):
        hidden = np.maximum(_convolved(_normalised(state), f"wide.{number}", dilation), 0)
        state += _convolved(hidden, f"narrow.{number}", 1)
    return _convolved(_normalised(state), "last", 1)


@functools.cache
def _weights() -> dict[str, Floats]:
    """Kernels are (taps, inputs, outputs)."""
    with np.load(WEIGHTS) as file:
        return {name: np.ascontiguousarray(file[name].T, np.float32) for name in file.files}


def _normalised(values: Floats) -> Floats:
    scaled: Floats = values / np.sqrt(np.square(values).mean(axis=1, keepdims=True) + 1e-5)
    return scaled


def _convolved(values: Floats, layer: str, dilation: int) -> Floats:
    kernel = _weights()[f"{layer}.weight"]
    result: Floats = values @ kernel[len(kernel) // 2] + _weights()[f"{layer}.bias"]
    if len(kernel) > 1:
        result[dilation:] += values[:-dilation] @ kernel[0]
        result[:-dilation] += values[dilation:] @ kernel[2]
    return result
