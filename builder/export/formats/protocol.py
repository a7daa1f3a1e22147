"""What an export format is."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa

from childes_aligned.builder.export.shards import Shard

Written = Sequence[tuple[Shard, list[str]]]  # each shard with its files, relative to the output folder


class Output(NamedTuple):
    """What an index needs to know of the whole export."""

    folder: Path
    rate: int
    version: str
    other_configs: Collection[str] = ()  # those that the folder holds from an earlier run, and keeps


class Format(NamedTuple):
    container: Literal["FLAC", "WAV"]  # how each clip is encoded
    suffix: str  # of a kind of file that no other format writes
    # Writes one shard's batches of rows into a folder, and returns the names of the files.
    write: Callable[[Shard, Iterator[pa.Table], Path], list[str]]
    # Gives the name and content of each file that lists the shards, such as a card or a manifest.
    make_index: Callable[[Written, Output], dict[str, bytes]]
    takes_words: bool = False  # it has a place of its own for word times, and gets them unasked
