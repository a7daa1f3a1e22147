"""Transcripts that are kept as a table of speaker and text."""

from collections import defaultdict
from dataclasses import replace

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE
from childes_aligned.metadata.records import Place, Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import COLUMNS, Cells, TableOptions
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import read_spans
from childes_aligned.metadata.transcripts.chat_lines import speech_of


def read_transcript_table(source: Source, options: TableOptions) -> list[Transcript]:
    """A transcript for each recording in a table of speaker and text."""
    table = read_rows(source, COLUMNS, [["recording_id"], ["speaker"], ["text"]], options.columns)
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if "start_ms" in table.headings and {"end_ms", "duration_ms"} & set(table.headings):
        spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    cells = Cells()
    lines: dict[Place, list[Utterance]] = defaultdict(list)
    speakers: dict[Place, dict[str, Speaker]] = defaultdict(dict)
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            place, code, speaker = cells.place(row), row["speaker"].strip().upper(), cells.speaker(row)
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from error
        if not code:
            raise InputError(f"{source}, line {line}: the row has no speaker.")
        code = "CHI" if code in ("CHILD", "TARGET_CHILD") else code
        text = " ".join(row["text"].split())
        lines[place].append(Utterance(code, text, speech_of(text), span))
        role = row.get("role", "").strip().replace(" ", "_") or code
        is_child = role.lower() in ("chi", "child", "target_child")
        if not is_child:
            speaker = replace(speaker, role=role, child_id=None)
        speakers[place].setdefault(code, speaker)
    return [
        Transcript(place, (DEFAULT_LANGUAGE.code,), speakers[place], tuple(own), key=digest(speakers[place], own))
        for place, own in lines.items()
    ]
