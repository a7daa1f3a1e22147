"""The clips that a call chooses, with the media or the shards that hold their audio."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.arrays import check_rate
from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.held_back import clips_with_text
from childes_aligned.builder.clips.random_access import Clips, MediaClips, ShardClips, read_shards
from childes_aligned.builder.clips.tables import in_order, is_among, of_configs
from childes_aligned.builder.clips.unusable import OnFault, mention_manual_edits, with_usable_media
from childes_aligned.builder.clips.words import WORD_COLUMNS, with_words
from childes_aligned.builder.export.card_header import CARD, read_card_header
from childes_aligned.builder.hf.fetching import fetch, open_release
from childes_aligned.builder.hf.info import describe
from childes_aligned.builder.hf.prepared import prepare
from childes_aligned.builder.media.checking import find_media, inspect_all
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import SAMPLE_RATE, SPLITS
from childes_aligned.metadata.release.reading import Release, holds_release, with_role_and_language
from childes_aligned.metadata.release.schema import FILES, INFO
from childes_aligned.metadata.storage.paths import StrPath, user_path


class Request(NamedTuple):
    """Which clips a call asks for."""

    path: StrPath | Release
    config: str
    splits: Sequence[str] | None  # as `datasets` spells them; None for each split that there is
    filters: Filters
    rate: int | None
    revision: str | None
    token: str | None
    words: bool = False


class ClipSource(ABC):
    def __init__(self, request: Request, clips: pa.Table, version: str | None, stored_rate: int) -> None:
        chosen = request.filters.apply(with_role_and_language(clips) if "role" not in clips.column_names else clips)
        self.tables = _by_split(chosen.select(clips.column_names), request.splits)
        self.rate = stored_rate if request.rate is None else request.rate
        check_rate(self.rate)
        self._request = request
        self._version = version

    @staticmethod
    def of(request: Request, media_root: StrPath | None) -> "ClipSource":
        return ShardSource(request) if media_root is None else MediaSource(request, media_root)

    def info(self, table: pa.Table) -> datasets.DatasetInfo:
        return describe(table, self._request.config, self._version, self.rate)

    def _add_words(self, release: Release) -> None:
        """All splits are done together, so that they have the same columns."""
        whole = with_words(release, pa.concat_tables(self.tables.values()))
        for spec, table in self.tables.items():
            self.tables[spec] = whole.slice(0, len(table))
            whole = whole.slice(len(table))

    @abstractmethod
    def keep_usable(self, on_fault: OnFault, workers: Workers, *, inspect: bool) -> None:
        """Take out of `tables` the clips that have no usable audio. With `inspect`, every file is checked first."""

    @abstractmethod
    def clips(self, table: pa.Table, cache_gb: float) -> Clips:
        """The rows of one of the tables, with audio that is read when it is asked for."""

    @abstractmethod
    def dataset(
        self, table: pa.Table, split: str, on_fault: OnFault, workers: Workers, cache_dir: StrPath | None
    ) -> datasets.Dataset:
        """The rows of one of the tables, with all their audio on the disk."""


class MediaSource(ClipSource):
    """A release's times, and the user's own recordings."""

    def __init__(self, request: Request, media_root: StrPath) -> None:
        release = open_release(request.path, request.revision, request.token)
        mention_manual_edits(release)
        clips = of_configs(clips_with_text(release), [request.config])
        super().__init__(request, in_order(clips), release.version, SAMPLE_RATE)
        if request.words:
            self._add_words(release)
        self._media = find_media(release, pa.concat_tables(self.tables.values()), MediaRoot(media_root))

    def keep_usable(self, on_fault: OnFault, workers: Workers, *, inspect: bool) -> None:
        if inspect:
            self._media = inspect_all(self._media, workers)
        if all(item.usable for item in self._media):
            return
        with_usable_media(pa.concat_tables(self.tables.values()), self._media, on_fault)
        usable = is_among("recording_id", [item.recording_id for item in self._media if item.usable])
        tables = {split: table.filter(usable) for split, table in self.tables.items()}
        if self._request.splits and (empty := [split for split, table in tables.items() if not len(table)]):
            raise UsageError(f"None of the media that you hold is in the {empty[0]} split.")
        self.tables = {split: table for split, table in tables.items() if len(table)}

    def clips(self, table: pa.Table, cache_gb: float) -> Clips:
        return MediaClips(table, self._media, self.rate, cache_gb)

    def dataset(
        self, table: pa.Table, split: str, on_fault: OnFault, workers: Workers, cache_dir: StrPath | None
    ) -> datasets.Dataset:
        cache = None if cache_dir is None else str(user_path(cache_dir))
        return prepare(table, self._media, self.info(table), split, on_fault=on_fault, workers=workers, cache_dir=cache)


class ShardSource(ClipSource):
    """Arrow shards that hold audio. Each table has a further column, `row`, with each clip's place in the shards."""

    def __init__(self, request: Request) -> None:
        self._shards, version = _audio_shards(request)
        whole = read_shards(self._shards)
        features = json.loads(whole.schema.metadata[b"huggingface"])["info"]["features"]
        clips = whole.drop_columns(["audio"]).append_column("row", pa.array(np.arange(len(whole))))
        super().__init__(request, clips, version, int(features["audio"]["sampling_rate"]))
        self._added: list[str] = []  # the columns that the shards themselves lack
        if request.words and "words" not in clips.column_names:
            folder = fetch(_path_of(request), FILES, request.revision, request.token)
            if not holds_release(folder):
                raise UsageError(f"The shards in {request.path} have no word times. Run rebuild again with --words.")
            self._add_words(Release(folder))
            self._added = [name for name in WORD_COLUMNS if name in next(iter(self.tables.values())).column_names]

    def info(self, table: pa.Table) -> datasets.DatasetInfo:
        return super().info(table.drop_columns(["row"]))

    def keep_usable(self, on_fault: OnFault, workers: Workers, *, inspect: bool) -> None:
        """Every clip in a shard has its audio."""

    def clips(self, table: pa.Table, cache_gb: float) -> Clips:
        return ShardClips(table, self._shards, self.rate)

    def dataset(
        self, table: pa.Table, split: str, on_fault: OnFault, workers: Workers, cache_dir: StrPath | None
    ) -> datasets.Dataset:
        info = self.info(table)
        pieces = [datasets.Dataset.from_file(str(path)) for path in self._shards]
        stored_info = self.info(table.drop_columns(self._added))
        dataset = datasets.concatenate_datasets(pieces, stored_info, datasets.Split(split))
        dataset = dataset.select(table["row"].to_numpy())
        for name in self._added:
            dataset = dataset.add_column(name, table[name].combine_chunks(), feature=info.features[name])
        return dataset.cast_column("audio", info.features["audio"])


def names_split(spec: str, split: str) -> bool:
    """Whether a spelling such as `train[:10%]+test` takes rows from a split."""
    return spec == "all" or split in spec


def _path_of(request: Request) -> StrPath:
    return request.path.folder if isinstance(request.path, Release) else request.path


def _audio_shards(request: Request) -> tuple[list[Path], str | None]:
    """The shards of the splits that are asked for, fetched if they are on the Hub, and the dataset's version."""
    path = _path_of(request)
    folder = fetch(path, [CARD, INFO], request.revision, request.token)
    files, version = read_card_header(folder)
    if (folder / INFO).exists():
        version = Release(folder).version
    if files and request.config not in files:
        raise UsageError(f"{path} has no config {request.config!r}. It has: {', '.join(files)}.")
    splits = files.get(request.config, {})
    wanted = [split for split in splits if any(names_split(spec, split) for spec in request.splits or ["all"])]
    names = [name for split in wanted or splits for name in splits[split]]
    if names:
        folder = fetch(path, names, request.revision, request.token)
    shards = [folder / name for name in names]
    if not shards or "audio" not in read_shards(shards[:1]).column_names:
        raise UsageError(f"{path} holds times and text, but no audio. Give media_root, the folder of your own media.")
    return shards, version


def _by_split(clips: pa.Table, specs: Sequence[str] | None) -> dict[str, pa.Table]:
    """Splits as `datasets` spells them: `train`, `train+test`, `test[:10%]` or `all`."""
    splits = {name: rows for name in SPLITS if len(rows := clips.filter(pc.field("split") == name))}
    if specs is None:
        return splits
    tables = {}
    for spec in specs:
        try:
            instruction = datasets.ReadInstruction.from_spec("+".join(splits) if spec == "all" else spec)
            ranges = instruction.to_absolute({name: len(rows) for name, rows in splits.items()})
        except ValueError as error:
            raise UsageError(f"No split {spec!r} among the chosen clips. There are: {', '.join(splits)}.") from error
        tables[spec] = pa.concat_tables(splits[piece.splitname][piece.from_ : piece.to] for piece in ranges)
        if not len(tables[spec]):
            raise UsageError(f"The split {spec!r} has no clips.")
    return tables
