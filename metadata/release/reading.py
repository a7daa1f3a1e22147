"""Opening and validating a release."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from childes_aligned.metadata.children.places import is_safe_id
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.languages import ENGLISH
from childes_aligned.metadata.records import MAX_RECORDING_MS, SPLITS, TARGET_CHILD, Place
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.schema import (
    CONFIG_NAME,
    FORMAT,
    FORMAT_VERSION,
    INFO,
    LATER_COLUMNS,
    SCHEMAS,
    in_config_order,
)
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.storage.paths import StrPath, user_path

COMMITTED = "committed"  # the hidden folder of a write that is moving its files into place
_PIECE_ROWS = 100_000


class Release:
    """A release on disk. Each table is read and validated when it is first used."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = user_path(folder)
        path = self.path_of(INFO)
        if not path.is_file():
            raise ReleaseError(f"{self.folder} is not a release: it has no {INFO}. Make one with import or curate.")
        try:
            self.info: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise ReleaseError(f"{path}: not JSON: {error}") from error
        if not isinstance(self.info, dict) or self.info.get("format") != FORMAT:
            raise ReleaseError(f"{path} does not describe a {FORMAT} release.")
        if self.info.get("format_version") != FORMAT_VERSION:
            raise ReleaseError(
                f"{path} has format version {self.info.get('format_version')!r}, and this package reads version "
                f"{FORMAT_VERSION}. Upgrade childes-aligned."
            )

    def __repr__(self) -> str:
        return f"Release({str(self.folder)!r})"

    @property
    def version(self) -> str:
        return str(self.info.get("version"))

    @cached_property
    def making(self) -> ReleaseInfo:
        """How the release was made. This is `info` as a record."""
        try:
            return ReleaseInfo.from_json(self.info)
        except (AttributeError, TypeError, ValueError) as error:
            raise ReleaseError(f"{self.folder / INFO}: its models or parameters are malformed.") from error

    def path_of(self, name: str) -> Path:
        """A write that was killed while it moved its files into place is read as if it had finished."""
        committed = self.folder / WORK / COMMITTED / name
        return committed if committed.exists() else self.folder / name

    @cached_property
    def recordings(self) -> pa.Table:
        table = self.read("recordings")
        for column in ("recording_id", "corpus", "path"):
            unsafe = [name for name in table[column].to_pylist() if not is_safe_id(name)]
            self._refuse("recordings", unsafe, f"has a {column} that is not a plain relative path")
        self._refuse("recordings", _repeated(table, ["recording_id"]), "lists a recording twice")
        return table

    @cached_property
    def places(self) -> dict[str, Place]:
        return {row["recording_id"]: Place(**row) for row in self.recordings.select(Place._fields).to_pylist()}

    @cached_property
    def clips(self) -> pa.Table:
        table = self.read("clips")
        start, end = pc.field("start_ms"), pc.field("end_ms")
        for wrong, problem in (
            ((start < 0) | (end <= start) | (end > MAX_RECORDING_MS), "has impossible times"),
            (~pc.field("split").isin(SPLITS), f"has a split other than {', '.join(SPLITS)}"),
            (
                ~pc.field("recording_id").isin(self.recordings["recording_id"].combine_chunks()),
                "has a clip of an unlisted recording",
            ),
        ):
            self._refuse("clips", table.filter(wrong)["clip_id"][:3].to_pylist(), problem)
        configs = pc.unique(table["config"]).to_pylist()
        self._refuse("clips", [name for name in configs if not CONFIG_NAME.fullmatch(name)], "has a bad config name")
        for column in ("child_id", "recording_id"):
            pairs = table.group_by([column, "split"]).aggregate([])
            self._refuse("clips", _repeated(pairs, [column]), f"puts one {column} in two splits")
        self._refuse("clips", _repeated(table, ["clip_id", "config"]), "lists a clip twice")
        is_of_any_language = "label" in table.column_names  # as keyword clips and located clips always were
        return with_role_and_language(table, None if is_of_any_language else ENGLISH.code)

    @cached_property
    def utterances(self) -> pa.Table:
        return self.read("utterances")

    @cached_property
    def children(self) -> pa.Table:
        table = self.read("children")
        self._refuse("children", sorted(set(table["split"].to_pylist()) - set(SPLITS)), "has an unknown split")
        return table

    @cached_property
    def left_out(self) -> pa.Table:
        return self.read("left_out")

    @property
    def configs(self) -> list[str]:
        return in_config_order(pc.unique(self.clips["config"]).to_pylist())

    def read(self, name: str, where: pc.Expression | None = None, columns: Sequence[str] | None = None) -> pa.Table:
        """A table, or some of its rows and columns, in the documented types. Columns beyond those are kept."""
        with self._reading(name) as path:
            file = pq.ParquetFile(path)
            stored = columns and [column for column in columns if column in file.schema_arrow.names]
            table = file.read(stored) if where is None else pq.read_table(path, columns=stored, filters=where)
            return _conformed(path, table, [own for own in SCHEMAS[name] if columns is None or own.name in columns])

    def read_in_pieces(self, name: str) -> Iterator[pa.Table]:
        """The same, for a table that may be too large to hold."""
        with self._reading(name) as path:
            for batch in pq.ParquetFile(path).iter_batches(_PIECE_ROWS):
                yield _conformed(path, pa.Table.from_batches([batch]), SCHEMAS[name])

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        path = self.path_of(f"{name}.parquet")
        try:
            yield path
        except (OSError, ValueError, pa.ArrowException) as error:
            raise ReleaseError(f"{path} cannot be read: {error}. Fetch or make the release again.") from error

    def column(self, table: str, name: str) -> pa.ChunkedArray:
        """One column, without the memory that the whole table takes."""
        return pq.ParquetFile(self.path_of(f"{table}.parquet"), read_dictionary=[name]).read([name])[name]

    def _refuse(self, name: str, offenders: list[str], problem: str) -> None:
        if offenders:
            raise ReleaseError(f"{self.folder / name}.parquet {problem}: {str(offenders[:3])[:400]}")


def _conformed(path: Path, table: pa.Table, fields: Iterable[pa.Field]) -> pa.Table:
    for field in fields:
        if field.name not in table.column_names and field.name in LATER_COLUMNS:
            table = table.append_column(field, pa.nulls(len(table), field.type))
        elif field.name not in table.column_names:
            raise ReleaseError(f"{path} has no column {field.name!r}.")
        column = table[field.name].cast(field.type)
        if column.null_count and not field.nullable:
            raise ReleaseError(f"{path} has an empty {field.name!r}.")
        table = table.set_column(table.column_names.index(field.name), field.name, column)
    table.validate(full=True)
    return table.replace_schema_metadata(None)


def with_role_and_language(clips: pa.Table, language: str | None = ENGLISH.code) -> pa.Table:
    """Before clips had these two columns, each was of a target child, in English."""
    for name, value in (("role", TARGET_CHILD), ("language", language)):
        if name not in clips.column_names:
            clips = clips.append_column(name, pa.nulls(len(clips), pa.string()))
        if value and clips[name].null_count:
            clips = clips.set_column(clips.column_names.index(name), name, clips[name].fill_null(value))
    return clips


def _repeated(table: pa.Table, columns: list[str]) -> list[str]:
    counts = table.group_by(columns).aggregate([([], "count_all")])
    return list(counts.filter(pc.field("count_all") > 1)[columns[0]][:3].to_pylist())


def holds_release(folder: Path) -> bool:
    return (folder / INFO).exists() or (folder / WORK / COMMITTED / INFO).exists()
