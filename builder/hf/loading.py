"""`load_dataset` and `open_clips`."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

import datasets

from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.random_access import CLIP_CACHE_GB, Clips
from childes_aligned.builder.clips.schedule import Schedule
from childes_aligned.builder.clips.unusable import OnFault
from childes_aligned.builder.hf.source import ClipSource, Request, names_split
from childes_aligned.builder.hf.streaming import stream
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath


class LoadOptions(TypedDict, total=False):
    """The arguments of `load_dataset` that do not change the type of its result."""

    media_root: StrPath | None
    skip_missing: bool
    corpora: Sequence[str] | str | None
    min_age_months: float | None
    max_age_months: float | None
    min_duration_ms: int | None
    max_duration_ms: int | None
    min_confidence: float | None
    skip_overlap: bool
    speakers: Sequence[str] | str | None
    languages: Sequence[str] | str | None
    children: Sequence[str] | str | None
    words: bool
    seed: int | None
    rank: int
    world_size: int
    bucket_batch_size: int
    sampling_rate: int | None
    num_proc: int | None
    cache_dir: StrPath | None
    clip_cache_gb: float
    revision: str | None
    token: str | None


@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: None = ...,
    streaming: Literal[False] = ...,
    **options: Unpack[LoadOptions],
) -> datasets.DatasetDict: ...
@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: str,
    streaming: Literal[False] = ...,
    **options: Unpack[LoadOptions],
) -> datasets.Dataset: ...
@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: list[str] | tuple[str, ...],
    streaming: Literal[False] = ...,
    **options: Unpack[LoadOptions],
) -> list[datasets.Dataset]: ...
@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: None = ...,
    streaming: Literal[True],
    **options: Unpack[LoadOptions],
) -> datasets.IterableDatasetDict: ...
@overload
def load_dataset(
    path: StrPath | Release, name: str = ..., *, split: str, streaming: Literal[True], **options: Unpack[LoadOptions]
) -> datasets.IterableDataset: ...
@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: list[str] | tuple[str, ...],
    streaming: Literal[True],
    **options: Unpack[LoadOptions],
) -> list[datasets.IterableDataset]: ...
@overload
def load_dataset(
    path: StrPath | Release,
    name: str = ...,
    *,
    split: str | Sequence[str] | None = ...,
    streaming: bool,
    **options: Unpack[LoadOptions],
) -> Any: ...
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
    speakers: Sequence[str] | str | None = None,
    languages: Sequence[str] | str | None = None,
    children: Sequence[str] | str | None = None,
    words: bool = False,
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
    `words` adds each clip's words, and its phones if the release has them, with times from the clip's start.

    `seed` shuffles, `rank` and `world_size` take one rank's share, and `bucket_batch_size` makes each run of that many
    clips alike in duration. These and the filters act on the timestamps, before anything is cut.
    """
    schedule = Schedule(seed, rank, world_size, bucket_batch_size)
    filters = Filters(
        corpora=corpora,
        min_age_months=min_age_months,
        max_age_months=max_age_months,
        min_duration_ms=min_duration_ms,
        max_duration_ms=max_duration_ms,
        min_confidence=min_confidence,
        skip_overlap=skip_overlap,
        speakers=speakers,
        languages=languages,
        children=children,
    )
    on_fault = OnFault.of(skip_missing)
    workers = Workers(num_proc)
    specs = _split_specs(split)
    source = ClipSource.of(Request(path, name, specs, filters, sampling_rate, revision, token, words), media_root)
    # A single stream checks each file as it comes to it, so that it starts at once. Ranks must agree beforehand.
    source.keep_usable(on_fault, workers, inspect=not streaming or (skip_missing and world_size > 1))
    loaded = {}
    for spec, table in source.tables.items():
        label = next(split_name for split_name in SPLITS if names_split(spec, split_name))
        if streaming:
            loaded[spec] = stream(source.clips(table, clip_cache_gb), source.info(table), schedule, label, skip_missing)
        else:
            loaded[spec] = _scheduled(source.dataset(table, label, on_fault, workers, cache_dir), schedule)
    if specs is None:
        return datasets.IterableDatasetDict(loaded) if streaming else datasets.DatasetDict(loaded)
    return [loaded[spec] for spec in specs] if isinstance(split, list | tuple) else loaded[specs[0]]


def open_clips(
    path: StrPath | Release,
    name: str = "general",
    *,
    media_root: StrPath | None = None,
    split: str = "train",
    filters: Filters | None = None,
    words: bool = False,
    skip_missing: bool = False,
    sampling_rate: int | None = None,
    num_proc: int | None = None,
    clip_cache_gb: float = CLIP_CACHE_GB,
    revision: str | None = None,
    token: str | None = None,
) -> Clips:
    """A map-style dataset that cuts each clip when it is asked for, with the rows that `load_dataset` gives."""
    request = Request(path, name, [split], filters or Filters(), sampling_rate, revision, token, words)
    source = ClipSource.of(request, media_root)
    source.keep_usable(OnFault.of(skip_missing), Workers(num_proc), inspect=True)
    return source.clips(source.tables[split], clip_cache_gb)


def _split_specs(split: str | Sequence[str] | None) -> list[str] | None:
    """`str` is called because a split may also be a `datasets.Split` or a `ReadInstruction`."""
    if split is None:
        return None
    return [str(spec) for spec in split] if isinstance(split, list | tuple) else [str(split)]


def _scheduled(dataset: datasets.Dataset, schedule: Schedule) -> datasets.Dataset:
    if schedule == Schedule():
        return dataset
    columns = dataset.with_format("numpy")
    durations = columns["end_ms"][:] - columns["start_ms"][:]
    return dataset.select(schedule.order(durations, epoch=0))
