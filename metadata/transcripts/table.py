"""Transcripts that are kept as a table of speaker and text."""

from collections import defaultdict
from collections.abc import Collection

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE
from childes_aligned.metadata.records import Place, Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import COLUMNS, Cells, TableOptions
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.speakers import TableSpeaker, target_children
from childes_aligned.metadata.tables.time_units import has_times, read_spans
from childes_aligned.metadata.transcripts.chat_lines import speech_of


def read_transcript_table(source: Source, options: TableOptions) -> list[Transcript]:
    """A transcript for each recording in a table of speaker and text."""
    table = read_rows(source, COLUMNS, [["recording_id"], ["speaker"], ["text"]], options.columns)
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if has_times(table):
        spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    cells = Cells()
    lines: dict[Place, list[Utterance]] = defaultdict(list)
    speakers: dict[Place, dict[str, TableSpeaker]] = defaultdict(dict)
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            place = cells.place(row)
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from error
        if not row["speaker"].strip():
            raise InputError(f"{source}, line {line}: the row has no speaker.")
        speaker = cells.speaker(row)
        text = " ".join(row["text"].split())
        lines[place].append(Utterance(speaker.code, text, speech_of(text), span))
        speakers[place].setdefault(speaker.code, speaker)
    return [_transcript(source, place, speakers[place].values(), own) for place, own in lines.items()]


def _transcript(source: Source, place: Place, speakers: Collection[TableSpeaker], lines: list[Utterance]) -> Transcript:
    try:
        children = target_children(speakers)
    except InputError as error:
        raise InputError(f"{source}, {place.recording_id}: {error}.") from error
    people = {code: details if code in children else Speaker(role or code) for code, role, details in speakers}
    return Transcript(place, (DEFAULT_LANGUAGE.code,), people, tuple(lines), key=digest(people, lines))
