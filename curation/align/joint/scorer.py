"""The small networks that weigh cues, and their file. `benchmarks.simulator.fit_lines` fits them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")

Cues = dict[str, NDArray[np.floating]]  # a column for each named cue, with a row for each thing to be scored


@dataclass(frozen=True)
class Scorer:
    """A perceptron with two hidden layers, beside a linear model."""

    names: NDArray[np.str_]
    direct: Floats
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats
    last_bias: Floats
    transitions: Floats  # for the search, if it scores candidates

    def __call__(self, cues: Cues) -> Floats:
        """A column for each output."""
        inputs = np.array([cues[name] for name in self.names], np.float32).T
        hidden = np.maximum(inputs @ self.first + self.first_bias, 0)
        hidden = np.maximum(hidden @ self.second + self.second_bias, 0)
        outputs: Floats = hidden @ self.last + inputs @ self.direct + self.last_bias
        return outputs


@dataclass(frozen=True)
class Weights:
    shortlist: Scorer  # which of a line's spans are worth keeping as candidates
    first_pass: Scorer  # knowing nothing of the speakers
    later_pass: Scorer
    confidence: Scorer  # the log odds that a line is exact, and that it is not wrong

    def save(self, path: Path) -> None:
        arrays = {f"{job}.{name}": array for job, scorer in vars(self).items() for name, array in vars(scorer).items()}
        np.savez_compressed(path, **arrays)


@functools.cache
def load_weights(path: Path = WEIGHTS) -> Weights:
    with np.load(path) as file:
        return Weights(*(_scorer(file, job.name) for job in fields(Weights)))


def _scorer(arrays: Mapping[str, NDArray[np.generic]], job: str) -> Scorer:
    return Scorer(*(arrays[f"{job}.{field.name}"] for field in fields(Scorer)))  # type: ignore[arg-type]
