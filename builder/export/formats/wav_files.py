"""What the formats with one wav file for each clip have in common."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from childes_aligned.builder.clips.rows import clip_name, public_columns
from childes_aligned.builder.export.formats.protocol import Written
from childes_aligned.builder.export.shards import Shard
from childes_aligned.metadata.records import Span

Row = Mapping[str, Any]  # a clip's columns


class ClipFile(NamedTuple):
    name: str  # inside the folder of its split
    row: Row


def write_wavs(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    names = []
    for batch in batches:
        for audio in batch["audio"].to_pylist():
            name = f"{shard.config}/{shard.split}/{audio['path']}"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(audio["bytes"])
            names.append(name)
    return list(dict.fromkeys(names))  # two children who speak together share a file


def files_by_split(written: Written) -> Iterator[tuple[str, Iterator[ClipFile]]]:
    """The folder of each split, with its clips."""
    for folder, shards in groupby((shard for shard, _ in written), lambda shard: f"{shard.config}/{shard.split}"):
        rows = (row for shard in shards for row in public_columns(shard.clips).to_pylist())
        yield folder, map(_clip_file, rows)


def json_lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def _clip_file(row: Row) -> ClipFile:
    return ClipFile(f"{clip_name(row['recording_id'], Span(row['start_ms'], row['end_ms']))}.wav", row)
