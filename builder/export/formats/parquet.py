"""Parquet shards, which the Hub's viewer shows whole."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.builder.export.formats.protocol import Format
from childes_aligned.builder.export.formats.shard_files import UNNAMED, card_index, name_by_content
from childes_aligned.builder.export.shards import Shard


def write_parquet(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    first = next(batches)
    plain = [name for name in first.column_names if name != "audio"]
    with pq.ParquetWriter(folder / UNNAMED, first.schema, use_dictionary=plain, write_statistics=plain) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)
    return [name_by_content(shard, folder, "parquet")]


PARQUET = Format("FLAC", "parquet", write_parquet, card_index)
