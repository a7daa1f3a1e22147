"""The formats in which transcripts are read. Adding one is a module with a reader, and a row of FORMATS."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import Transcript
from childes_aligned.metadata.storage.sources import Source, find_sources
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.tables.columns import MAX_TABLE_BYTES, TABLE_SUFFIXES
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.table import read_transcript_table


class TranscriptFormat(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Source, TableOptions], list[Transcript]]
    # A file of such a format is the transcript of the one recording that it is named for. The others are tables.
    one_recording: bool = True


FORMATS = {
    "chat": TranscriptFormat((".cha",), lambda source, options: [read_chat(source)]),
    "table": TranscriptFormat(TABLE_SUFFIXES, read_transcript_table, one_recording=False),
}
_BY_SUFFIX = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}


def is_table(source: Source) -> bool:
    return source.problem is None and not _BY_SUFFIX[source.suffix].one_recording


def find_transcripts(root: Path) -> list[Source]:
    """The files below a root that are each the transcript of one recording."""
    suffixes = [suffix for suffix, format in _BY_SUFFIX.items() if format.one_recording]
    return find_sources(root, suffixes)


def find_transcripts_or_tables(root: Path) -> list[Source]:
    """The transcripts below a root or, if it has none, its tables."""
    sources = find_sources(root, _BY_SUFFIX)
    if not sources:
        raise UsageError(f"{root} holds no transcript and no table ({', '.join(_BY_SUFFIX)}).")
    transcripts = [source for source in sources if not is_table(source)]
    if any(source.problem is None for source in transcripts):
        return transcripts
    if len(sources) == 1:
        return sources
    return [source for source in sources if not _is_prose(source)] or sources


def read_transcripts(source: Source, options: TableOptions | None = None) -> list[Transcript]:
    source.require_readable()
    return _BY_SUFFIX[source.suffix].read(source, options or TableOptions())


def read_transcript(source: Source) -> Transcript:
    """Read a file that is the transcript of one recording."""
    (transcript,) = read_transcripts(source)
    return transcript


def _is_prose(source: Source) -> bool:
    """Beside other files, a .txt is a table only if it has tabs. A README is not."""
    return source.suffix == ".txt" and source.problem is None and b"\t" not in source.read_bytes(MAX_TABLE_BYTES)
