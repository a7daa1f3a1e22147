"""Tar shards in the layout of WebDataset."""

import io
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.export.formats.protocol import Format
from childes_aligned.builder.export.formats.shard_files import UNNAMED, card_index, name_by_content
from childes_aligned.builder.export.formats.wav_files import json_lines
from childes_aligned.builder.export.shards import Shard
from childes_aligned.metadata.storage.digests import digest


def _write_tar(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    with tarfile.open(folder / UNNAMED, "w") as archive:
        for row in (row for batch in batches for row in batch.to_pylist()):
            key = digest(row["clip_id"])  # WebDataset reads all after a name's first dot as its type
            members = {"flac": row.pop("audio")["bytes"], "txt": row["text"].encode(), "json": json_lines([row])}
            for suffix, data in members.items():
                info = tarfile.TarInfo(f"{key}.{suffix}")
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return [name_by_content(shard, folder, "tar")]


WEBDATASET = Format("FLAC", "tar", _write_tar, card_index)
