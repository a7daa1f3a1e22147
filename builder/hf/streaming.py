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

from childes_aligned.builder.clips.random_access import Clips, Example
from childes_aligned.builder.clips.schedule import Indices, Schedule
from childes_aligned.builder.clips.unusable import SKIP_ADVICE
from childes_aligned.builder.hf.internals import ExamplesIterable
from childes_aligned.metadata.errors import MediaError, UsageError, warn
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest


def stream(
    clips: Clips, info: datasets.DatasetInfo, schedule: Schedule, split: str, skip_missing: bool
) -> datasets.IterableDataset:
    if (spare := schedule.remainder(len(clips))) == len(clips):
        raise UsageError(f"The {split} split has {spare} clips, too few for one step on {schedule.world_size} ranks.")
    if spare and schedule.rank == 0:
        warn(
            f"{spare} of {len(clips):,} {split} clips sit out each epoch, in turn, so that all ranks take equal steps."
        )
    return datasets.IterableDataset(
        _Examples(clips, info.features, schedule, skip_missing), info, datasets.Split(split)
    )


class _Examples(ExamplesIterable):
    def __init__(self, clips: Clips, features: datasets.Features, schedule: Schedule, skip_missing: bool) -> None:
        super().__init__()
        self.features = features
        self._clips = clips
        self._schedule = schedule
        self._skip_missing = skip_missing
        self._durations = pc.subtract(clips.table["end_ms"], clips.table["start_ms"]).to_numpy()
        self._clips_key = digest(self._durations.tobytes())
        self._epoch = 0
        # A loader's worker takes every `_stride`th batch, starting from `_first`.
        self._first = 0
        self._stride = 1

    def __iter__(self) -> Iterator[tuple[int, Example]]:
        state = self.state
        if state["plan"] != self._plan():
            raise UsageError("This state is of a stream with other clips, seed, ranks, workers or batch size.")
        order = self._order().tolist()
        reported: set[str] = set()
        for position in range(state["position"], len(order)):
            state["position"] += 1
            example = self._example(order[position], reported)
            if example is None and self._schedule.world_size > 1:
                # A rank that had a clip fewer would leave the others waiting, so another of its clips stands in.
                others = (self._example(index, reported) for index in order[position + 1 :] + order[:position])
                example = next(filter(None, others), None)
            if example is not None:
                yield order[position], example

    def _example(self, index: int, reported: set[str]) -> Example | None:
        """None for a clip that is skipped. Each faulty file is reported once, and so is each blank clip."""
        try:
            return self._clips.example(index, in_order=self._schedule.seed is None and self._schedule.batch_size == 1)
        except MediaError as error:
            if not self._skip_missing:
                raise MediaError(f"{error}{SKIP_ADVICE}", error.status) from None
            name = self._clips.table["clip_id" if error.status == MediaStatus.BLANK else "recording_id"][index].as_py()
            if name not in reported:
                reported.add(name)
                warn(f"Leaving out {'the clip' if error.status == MediaStatus.BLANK else 'clips of'} {name}: {error}")
            return None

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
        shard._first = self._first + index * self._stride
        shard._stride = self._stride * num_shards
        return shard

    def split_shard_indices_by_worker(self, num_shards: int, index: int, contiguous: bool = True) -> list[int]:
        return list(range(index, max(self.num_shards, num_shards), num_shards))

    def reshard_data_sources(self) -> "_Examples":
        return self

    def first_state(self) -> dict[str, Any]:
        return {"position": 0, "plan": self._plan()}

    def _plan(self) -> str:
        return digest(self._clips_key, self._schedule, self._epoch, self._first, self._stride)

    def _order(self) -> Indices:
        order = self._schedule.order(self._durations, self._epoch)
        batch_numbers = np.arange(len(order)) // self._schedule.batch_size
        return np.asarray(order[batch_numbers % self._stride == self._first], np.int64)
