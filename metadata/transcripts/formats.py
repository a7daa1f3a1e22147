"""The formats in which transcripts are read. Adding one is a module with a reader, and a row of FORMATS."""

import pkgutil
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from childes_aligned.metadata.children.places import comparable_name
from childes_aligned.metadata.errors import InputError, UsageError, listing, warn
from childes_aligned.metadata.records import Transcript
from childes_aligned.metadata.storage.sources import Source, find_sources
from childes_aligned.metadata.tables.cells import COLUMNS, TableOptions
from childes_aligned.metadata.tables.columns import MAX_TABLE_BYTES, MAX_TITLE_LINES, TABLE_SUFFIXES, squeeze
from childes_aligned.metadata.transcripts.selection import Selection
from childes_aligned.metadata.transcripts.table import read_transcript_table

Reader = Callable[[Source, Selection], Transcript]


class TranscriptFormat(NamedTuple):
    """A format whose file is the transcript of the one recording that it is named for, as a table is not."""

    suffix: str
    reader: str  # as module:function in this folder, so that a format's library is imported only for its files


# If a recording has transcripts in several formats, the first of these is read.
FORMATS = {
    "chat": TranscriptFormat(".cha", "chat:read_chat"),
    "eaf": TranscriptFormat(".eaf", "elan:read_elan"),
    "textgrid": TranscriptFormat(".textgrid", "textgrid:read_textgrid"),
    "vtt": TranscriptFormat(".vtt", "subtitles:read_subtitles"),
    "srt": TranscriptFormat(".srt", "subtitles:read_subtitles"),
    "text": TranscriptFormat(".txt", "plain_text:read_plain_text"),
}
_NAME_BY_SUFFIX = {format.suffix: name for name, format in FORMATS.items()}
_SUFFIXES = tuple(dict.fromkeys([*_NAME_BY_SUFFIX, *TABLE_SUFFIXES]))
_COLUMN_OF_HEADING = {spelling: column for column, spellings in COLUMNS.items() for spelling in spellings}
_DOCUMENTATION = re.compile(r"0*(read_?me|licen[cs]e|copying|changes|changelog|notes|metadata|requirements).*")


def format_of(source: Source) -> str | None:
    """The name of a transcript's format. None for a table."""
    if source.suffix == ".txt" and _has_columns(source):
        return None
    return _NAME_BY_SUFFIX.get(source.suffix)


def is_table(source: Source) -> bool:
    return source.problem is None and format_of(source) is None


def find_transcripts(root: Path, media: Iterable[Path] = ()) -> list[Source]:
    """The files below a root that are each the transcript of one recording."""
    return _transcripts_among(find_sources(root, _NAME_BY_SUFFIX), media)


def find_transcripts_or_tables(root: Path, media: Iterable[Path] = ()) -> list[Source]:
    """The transcripts below a root or, if it has none, its tables."""
    sources = find_sources(root, _SUFFIXES)
    if not sources:
        raise UsageError(f"{root} holds no transcript and no table ({', '.join(_SUFFIXES)}).")
    if len(sources) == 1:
        return sources
    transcripts = _transcripts_among(sources, media)
    if any(source.problem is None for source in transcripts):
        return transcripts
    return [source for source in sources if source.problem or is_table(source)] or sources


def read_transcripts(source: Source, selection: Selection, options: TableOptions | None = None) -> list[Transcript]:
    if is_table(source):
        return read_transcript_table(source, selection, options or TableOptions())
    return [read_transcript(source, selection)]


def read_transcript(source: Source, selection: Selection | None = None) -> Transcript:
    """Read a file that is the transcript of one recording. The selection says what the file itself may not."""
    source.require_readable()
    read: Reader = pkgutil.resolve_name(f"{__package__}.{FORMATS[_NAME_BY_SUFFIX[source.suffix]].reader}")
    return read(source, selection or Selection())


def _transcripts_among(sources: Sequence[Source], media: Iterable[Path]) -> list[Source]:
    """Beside other formats or tables, a .txt is a transcript only if it has the name of a media file."""
    stems = {comparable_name(path.stem) for path in media}
    is_all_text = all(source.suffix == ".txt" and not is_table(source) for source in sources if not source.problem)
    transcripts = []
    for source in sources:
        stem = comparable_name(PurePosixPath(source.name).stem)
        is_wanted = source.suffix != ".txt" or stem in stems or (is_all_text and not _DOCUMENTATION.fullmatch(stem))
        if source.problem or (is_wanted and not is_table(source)):
            transcripts.append(source)
    return _one_format_each(transcripts)


def _one_format_each(sources: Sequence[Source]) -> list[Source]:
    ranks = {suffix: rank for rank, suffix in enumerate(_NAME_BY_SUFFIX)}
    best: dict[str, int] = {}
    for source in sources:
        rank = ranks.get(source.suffix, 0)
        best[source.recording_id] = min(rank, best.get(source.recording_id, rank))
    passed_over = {source for source in sources if ranks.get(source.suffix, 0) > best[source.recording_id]}
    if passed_over:
        warn(
            f"These files are not read, because their recordings also have a transcript in a format that comes "
            f"earlier in {', '.join(FORMATS)}:{listing(sorted(source.name for source in passed_over), 3)}"
        )
    return [source for source in sources if source not in passed_over]


def _has_columns(source: Source) -> bool:
    """Whether a .txt has a row of headings or, in most of its first lines, more tabs than `Speaker:` needs."""
    try:
        top = source.read_text(MAX_TABLE_BYTES)[: 1 << 16].splitlines()[:MAX_TITLE_LINES]
    except InputError:  # reading it as a transcript will give the cause
        return False
    lines = [line.strip() for line in top if line.strip()]
    return any(map(_is_header, lines)) or 2 * sum(line.count("\t") > 1 for line in lines) > len(lines)


def _is_header(line: str) -> bool:
    columns = {_COLUMN_OF_HEADING.get(squeeze(cell)) for cell in re.split(r"[\t,;|]", line)} - {None}
    return len(columns) > 1 and not columns.isdisjoint({"recording_id", "text"})
