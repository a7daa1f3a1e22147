"""Transcripts that are kept as a table of speaker and text."""

from collections import defaultdict

from childes_aligned.metadata.errors import InputError, warn
from childes_aligned.metadata.records import Place, Span, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import Cells, TableOptions, read_lines
from childes_aligned.metadata.tables.time_units import has_times, read_spans
from childes_aligned.metadata.transcripts.entries import Entry, transcript_of
from childes_aligned.metadata.transcripts.selection import Selection


def read_transcript_table(source: Source, selection: Selection, options: TableOptions) -> list[Transcript]:
    """A transcript for each recording in a table of speaker and text."""
    table = read_lines(source, [["speaker"], ["text"]], options)
    if not (numbered := list(table.rows)):
        raise InputError(f"{source}: the table has headings but no rows.")
    spans: list[Span | None] = [None] * len(numbered)
    if has_times(table):
        spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
        if unread := [
            line for (line, row), span in zip(numbered, spans, strict=True) if row["start_ms"].strip() and not span
        ]:
            warn(f"{source}: {len(unread):,} row(s) have times that cannot be read, first on line {unread[0]}.")
    cells = Cells()
    entries: dict[Place, list[Entry]] = defaultdict(list)
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            place = cells.place(row)
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from error
        if not row["speaker"].strip():
            raise InputError(f"{source}, line {line}: the row has no speaker.")
        entries[place].append(Entry(cells.speaker(row), row["text"], span, cells.language(row)))
    return [transcript_of(source, place, own, selection) for place, own in entries.items()]
