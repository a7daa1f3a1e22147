"""The stream behind `load_dataset(streaming=True)`.

Stock streaming loses rows when it is resumed after a shuffle and gives ranks unequal shares, so this is its own
examples iterable inside a stock `IterableDataset`.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import datasets
import numpy as np
import pyarrow.compute as pc
from datasets.iterable_dataset import _BaseExamplesIterable

from ..metadata.errors import MediaError, UsageError, warn
from ..metadata.files import digest
from .access import Clips, Example
from .feature import features_of
from .schedule import Indices, Schedule


def stream(clips: Clips, schedule: Schedule, split: str, skip_missing: bool) -> datasets.IterableDataset:
    if (spare := schedule.remainder(len(clips))) == len(clips):
        raise UsageError(f"The {split} split has {spare} clips, too few for one step on {schedule.world_size} ranks.")
    if spare and schedule.rank == 0:
        warn(
            f"{spare} of {len(clips):,} {split} clips sit out each epoch, in turn, so that all ranks take equal steps."
        )
    examples = _Examples(clips, schedule, skip_missing)
    return datasets.IterableDataset(examples, datasets.DatasetInfo(features=examples.features), datasets.Split(split))


class _Examples(_BaseExamplesIterable):  # type: ignore[misc]
    is_typed = True
    sleep_on_threads_shutdown = False
    features: datasets.Features = None

    def __init__(self, clips: Clips, schedule: Schedule, skip_missing: bool) -> None:
        super().__init__()
        self.features = features_of(clips.table, clips.rate)
        self._clips, self._schedule, self._skip_missing = clips, schedule, skip_missing
        self._durations = pc.subtract(clips.table["end_ms"], clips.table["start_ms"]).to_numpy()
        self._clips_key = digest(self._durations.tobytes())
        self._epoch = 0
        self._first, self._stride = 0, 1  # this worker's batches

    def __iter__(self) -> Iterator[tuple[int, Example]]:
        state = self._state_dict or self._init_state_dict()
        if state["plan"] != self._plan():
            raise UsageError("This state is of a stream with other clips, seed, ranks, workers or batch size.")
        in_order = self._schedule.seed is None and self._schedule.batch_size == 1
        told = set()
        for index in self._order()[state["position"] :].tolist():
            state["position"] += 1
            try:
                example = self._clips.example(index, in_order)
            except MediaError as error:
                # Skipping on one rank alone would leave the others waiting for its last step.
                if not self._skip_missing or self._schedule.world_size > 1:
                    raise
                if (name := self._clips.table["recording_id"][index].as_py()) not in told:
                    told.add(name)
                    warn(f"Leaving out clips of {name}: {error}")
            else:
                yield index, example

    @property
    def num_shards(self) -> int:
        per_rank = len(self._durations) // self._schedule.world_size
        return max(1, len(range(self._first, per_rank // self._schedule.batch_size, self._stride)))

    def shuffle_data_sources(self, generator: np.random.Generator) -> "_Examples":
        """`set_epoch(n)` arrives here as a generator seeded with n."""
        shuffled = copy(self)
        seeds = generator.bit_generator.seed_seq
        entropy = seeds.entropy if isinstance(seeds, np.random.SeedSequence) else None
        shuffled._epoch += entropy % 2**32 if isinstance(entropy, int) else 1
        shuffled._schedule = replace(self._schedule, seed=self._schedule.seed or 0)
        return shuffled

    def shard_data_sources(self, num_shards: int, index: int, contiguous: bool = True) -> "_Examples":
        """Batches are dealt out in turn, as a DataLoader collects them, so the order is that of one worker."""
        shard = copy(self)
        shard._first, shard._stride = self._first + index * self._stride, self._stride * num_shards
        return shard

    def split_shard_indices_by_worker(self, num_shards: int, index: int, contiguous: bool = True) -> list[int]:
        return list(range(index, max(self.num_shards, num_shards), num_shards))

    def reshard_data_sources(self) -> "_Examples":
        return self

    def _init_state_dict(self) -> dict[str, Any]:
        self._state_dict: dict[str, Any] = {"position": 0, "plan": self._plan()}
        return self._state_dict

    def _plan(self) -> str:
        return digest(self._clips_key, self._schedule, self._epoch, self._first, self._stride)

    def _order(self) -> Indices:
        order = self._schedule.order(self._durations, self._epoch)
        return np.asarray(
            order[np.arange(len(order)) // self._schedule.batch_size % self._stride == self._first], np.int64
        )
