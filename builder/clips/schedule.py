"""Which clips each rank sees in an epoch, and in what order: decided on the timestamps, before any is cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from childes_aligned.metadata.ranges import NOT_NEGATIVE, POSITIVE, Range

_POOL_STEPS = 50  # steps whose clips are sorted together by duration: enough to pad little, few enough to stay mixed
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Schedule:
    seed: int | None = None
    rank: int = 0
    world_size: int = 1
    batch_size: int = 1  # above 1, each run of this many clips is of like duration

    def __post_init__(self) -> None:
        POSITIVE.check("world_size", self.world_size, whole=True)
        Range(0, self.world_size - 1).check("rank", self.rank, whole=True)
        POSITIVE.check("bucket_batch_size", self.batch_size, whole=True)
        NOT_NEGATIVE.check("seed", self.seed or 0, whole=True)

    def remainder(self, count: int) -> int:
        """How many clips sit out each epoch, so that all ranks take the same number of steps."""
        return count % (self.world_size * self.batch_size) if self.world_size > 1 else 0

    def order(self, durations: Indices, epoch: int) -> Indices:
        """This rank's clips. Every rank works out the same plan, and takes its own column of it."""
        count, step = len(durations), self.world_size * self.batch_size
        order = np.arange(count)
        if spare := self.remainder(count):
            turns = np.random.default_rng(self.seed or 0).permutation(count)
            order = np.delete(order, turns[(epoch * spare + np.arange(spare)) % count])
        random = np.random.default_rng([self.seed or 0, epoch])
        if self.seed is not None:
            order = random.permutation(order)
        whole = len(order) // step * step
        steps, rest = order[:whole].reshape(-1, step), order[whole:]
        if self.batch_size > 1:
            for first in range(0, len(steps), _POOL_STEPS):
                pool = steps[first : first + _POOL_STEPS].ravel()
                steps[first : first + _POOL_STEPS] = pool[np.argsort(durations[pool], kind="stable")].reshape(-1, step)
            if self.seed is not None:
                steps = random.permutation(steps)
        return np.concatenate([steps[:, self.rank :: self.world_size].ravel(), rest])
