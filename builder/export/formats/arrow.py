"""Arrow shards, which `datasets` maps into memory."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.export.formats.protocol import Format
from childes_aligned.builder.export.formats.shard_files import UNNAMED, card_index, name_by_content
from childes_aligned.builder.export.shards import Shard


def write_arrow(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    first = next(batches)
    with pa.OSFile(str(folder / UNNAMED), "wb") as file, pa.ipc.new_stream(file, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)
    return [name_by_content(shard, folder, "arrow")]


ARROW = Format("FLAC", "arrow", write_arrow, card_index)
