"""What may leave the machine. Everything here is an allow-list."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import KEYWORD_COLUMNS, SCHEMAS
from childes_aligned.metadata.release.writing import write_release

_TOKEN = re.compile(r"hf_[A-Za-z0-9]{16,}")


def held_back(release: Release) -> dict[str, str]:
    """The recordings, and their corpora, whose audio and text are never published. Any folder's name counts."""
    return {
        place.recording_id: corpus.name
        for place in release.places.values()
        for name in (place.corpus, *place.path.split("/")[:-1], *place.recording_id.split("/")[:-1])
        if (corpus := known_corpus(name)) and corpus.times_only
    }


def write_public_release(release: Release, folder: Path, version: str, earlier_children: Mapping[str, str]) -> Release:
    """The release with no text but its clips' own, no local path and no column of the user's."""
    withheld = pa.array(list(held_back(release)), pa.string())
    columns = [name for name in (*SCHEMAS["clips"].names, *KEYWORD_COLUMNS) if name in release.clips.column_names]
    # An asr clip with no text would teach a model to stay silent.
    clips = release.clips.select(columns).filter(
        ~pc.field("recording_id").isin(withheld) | (pc.field("config") != "asr")
    )
    text = pc.if_else(pc.is_in(clips["recording_id"], withheld), "", clips["text"])
    children = dict(earlier_children) | {row["child_id"]: row["split"] for row in release.children.to_pylist()}
    tables = {
        "recordings": [release.recordings.select(SCHEMAS["recordings"].names)],
        "utterances": _without_text(release),
        "clips": [clips.set_column(columns.index("text"), "text", text)],
        "children": [pa.table(list(zip(*sorted(children.items()), strict=True)), schema=SCHEMAS["children"])],
        "left_out": [_blanked(release.left_out.filter(~pc.field("fault")), "left_out", "detail")],
    }
    return write_release(folder, version, ReleaseInfo.from_json(_scrubbed(release.making.to_json())), tables)


def _without_text(release: Release) -> Iterator[pa.Table]:
    for batch in pq.ParquetFile(release.path_of("utterances.parquet")).iter_batches(100_000):
        yield _blanked(pa.Table.from_batches([batch]), "utterances", "text", "words")


def _blanked(table: pa.Table, name: str, *columns: str) -> pa.Table:
    schema, count = SCHEMAS[name], len(table)
    blank = {
        f.name: pa.nulls(count, f.type) if f.nullable else pa.repeat("", count) for f in schema if f.name in columns
    }
    return pa.table([blank[n] if n in blank else table[n] for n in schema.names], schema=schema)


def _scrubbed(value: Any) -> Any:
    if isinstance(value, dict):
        return {_scrubbed(key): _scrubbed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item) for item in value]
    if not isinstance(value, str):
        return value
    is_path = value.startswith(("/", "~", ".", "\\")) or PureWindowsPath(value).drive
    return _TOKEN.sub("", PureWindowsPath(value).name if is_path else value)
