"""`load_dataset` and `open_clips`."""

from collections.abc import Sequence
from typing import Any

import datasets
import numpy as np

from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.random_access import CLIP_CACHE_GB, Clips
from childes_aligned.builder.clips.schedule import Schedule
from childes_aligned.builder.hf.info import describe
from childes_aligned.builder.hf.prepared import prepare
from childes_aligned.builder.hf.source import ClipSource
from childes_aligned.builder.hf.streaming import stream
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path


def load_dataset(
    path: StrPath | Release,
    name: str = "general",
    *,
    media_root: StrPath | None = None,
    split: str | Sequence[str] | None = None,
    streaming: bool = False,
    skip_missing: bool = False,
    corpora: Sequence[str] | str | None = None,
    min_age_months: float | None = None,
    max_age_months: float | None = None,
    min_duration_ms: int | None = None,
    max_duration_ms: int | None = None,
    min_confidence: float | None = None,
    skip_overlap: bool = False,
    seed: int | None = None,
    rank: int = 0,
    world_size: int = 1,
    bucket_batch_size: int = 1,
    sampling_rate: int | None = None,
    num_proc: int | None = None,
    cache_dir: StrPath | None = None,
    clip_cache_gb: float = CLIP_CACHE_GB,
    revision: str | None = None,
    token: str | None = None,
) -> Any:
    """Load a release's clips from your own media, as `datasets.load_dataset` would return them.

    `path` is a release's folder or Hub repository. Without `media_root`, it must hold audio shards, as the output of
    `rebuild` does. Missing or faulty media are refused, unless `skip_missing` says to go on without them.

    `seed` shuffles, `rank` and `world_size` take one rank's share, and `bucket_batch_size` makes each run of that many
    clips alike in duration. These and the filters act on the timestamps, before anything is cut.
    """
    schedule = Schedule(seed, rank, world_size, bucket_batch_size)
    filters = Filters(
        corpora, min_age_months, max_age_months, min_duration_ms, max_duration_ms, min_confidence, skip_overlap
    )
    specs = None if split is None else [str(s) for s in split] if isinstance(split, list | tuple) else [str(split)]
    source = ClipSource(path, name, media_root, specs, filters, sampling_rate, revision, token)
    # A single stream checks each file as it comes to it, so that it starts at once. Ranks must agree beforehand.
    tables = source.tables(skip_missing, num_proc, inspect=not streaming or (skip_missing and world_size > 1))
    loaded = {}
    for spec, table in tables.items():
        label = next(name for name in SPLITS if name in spec or spec == "all")
        info = describe(table.drop_columns(["row"] if source.shards else []), name, source.version, source.rate)
        if streaming:
            loaded[spec] = stream(source.clips(table, clip_cache_gb), info, schedule, label, skip_missing)
            continue
        if source.shards:
            dataset = source.shard_dataset(table, info, label)
        else:
            cache = None if cache_dir is None else str(user_path(cache_dir))
            dataset = prepare(
                table, source.media, info, label, skip_missing=skip_missing, jobs=num_proc, cache_dir=cache
            )
        if schedule != Schedule():
            durations = np.subtract(*(dataset.with_format("numpy")[column][:] for column in ("end_ms", "start_ms")))
            dataset = dataset.select(schedule.order(durations, 0))
        loaded[spec] = dataset
    if specs is None:
        return (datasets.IterableDatasetDict if streaming else datasets.DatasetDict)(loaded)
    return [loaded[spec] for spec in specs] if isinstance(split, list | tuple) else loaded[specs[0]]


def open_clips(
    path: StrPath | Release,
    name: str = "general",
    *,
    media_root: StrPath | None = None,
    split: str = "train",
    filters: Filters | None = None,
    skip_missing: bool = False,
    sampling_rate: int | None = None,
    num_proc: int | None = None,
    clip_cache_gb: float = CLIP_CACHE_GB,
    revision: str | None = None,
    token: str | None = None,
) -> Clips:
    """A map-style dataset that cuts each clip when it is asked for, with the rows that `load_dataset` gives."""
    source = ClipSource(path, name, media_root, [split], filters or Filters(), sampling_rate, revision, token)
    return source.clips(source.tables(skip_missing, num_proc, inspect=True)[split], clip_cache_gb)
