"""The clips that a call chooses, with the media or the shards that hold their audio."""

import json
from collections.abc import Sequence
from pathlib import Path

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.arrays import check_rate
from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.random_access import Clips, MediaClips, ShardClips, read_shards
from childes_aligned.builder.clips.tables import in_order, is_among, of_configs
from childes_aligned.builder.clips.unusable import mention_manual_edits, with_usable_media
from childes_aligned.builder.export.card_header import CARD, read_card_header
from childes_aligned.builder.hf.fetching import fetch, open_release
from childes_aligned.builder.media.checking import Media, find_media, inspect_all
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import SAMPLE_RATE, SPLITS
from childes_aligned.metadata.release.reading import INFO, Release
from childes_aligned.metadata.storage.paths import StrPath


class ClipSource:
    """The chosen clips of one config, with the media or the shards that hold their audio."""

    def __init__(
        self,
        path: StrPath | Release,
        config: str,
        media_root: StrPath | None,
        specs: Sequence[str] | None,
        filters: Filters,
        rate: int | None,
        revision: str | None,
        token: str | None,
    ) -> None:
        self.shards: list[Path] = []
        self.media: list[Media] = []
        if media_root is None:
            self.shards, self.version = _audio_shards(
                path.folder if isinstance(path, Release) else path, config, specs, revision, token
            )
            whole = read_shards(self.shards)
            features = json.loads(whole.schema.metadata[b"huggingface"])["info"]["features"]
            stored_rate = int(features["audio"]["sampling_rate"])
            clips = whole.drop_columns(["audio"]).append_column("row", pa.array(np.arange(len(whole))))
            self._tables = _by_split(filters.apply(clips), specs)
        else:
            release = open_release(path, revision, token)
            mention_manual_edits(release)
            self.version = release.version
            stored_rate = SAMPLE_RATE
            self._tables = _by_split(in_order(filters.apply(of_configs(release.clips, [config]))), specs)
            self.media = find_media(release, pa.concat_tables(self._tables.values()), MediaRoot(media_root))
        self.rate = stored_rate if rate is None else rate
        check_rate(self.rate)
        self._asked = specs is not None

    def tables(self, skip_missing: bool, jobs: int | None, inspect: bool) -> dict[str, pa.Table]:
        if inspect:
            self.media = inspect_all(self.media, jobs)
        if all(item.usable for item in self.media):
            return self._tables
        with_usable_media(pa.concat_tables(self._tables.values()), self.media, skip_missing)
        usable = is_among("recording_id", [item.recording_id for item in self.media if item.usable])
        tables = {spec: table.filter(usable) for spec, table in self._tables.items()}
        if self._asked and (empty := [spec for spec, table in tables.items() if not len(table)]):
            raise UsageError(f"None of the media that you hold is in the {empty[0]} split.")
        return {spec: table for spec, table in tables.items() if len(table)}

    def clips(self, table: pa.Table, cache_gb: float) -> Clips:
        if self.shards:
            return ShardClips(table, self.shards, self.rate)
        return MediaClips(table, self.media, self.rate, cache_gb)

    def shard_dataset(self, table: pa.Table, info: datasets.DatasetInfo, split: str) -> datasets.Dataset:
        pieces = [datasets.Dataset.from_file(str(path)) for path in self.shards]
        dataset = datasets.concatenate_datasets(pieces, info, datasets.Split(split)).select(table["row"].to_numpy())
        return dataset.cast_column("audio", info.features["audio"])


def _audio_shards(
    path: StrPath, config: str, specs: Sequence[str] | None, revision: str | None, token: str | None
) -> tuple[list[Path], str | None]:
    folder = fetch(path, [CARD, INFO], revision, token)
    files, version = read_card_header(folder)
    if (folder / INFO).exists():
        version = Release(folder).version
    if files and config not in files:
        raise UsageError(f"{path} has no config {config!r}. It has: {', '.join(files)}.")
    splits = files.get(config, {})
    wanted = [split for split in splits if specs is None or any(split in spec or spec == "all" for spec in specs)]
    names = [name for split in wanted or splits for name in splits[split]]
    folder = fetch(path, names, revision, token) if names else Path()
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
