"""Transcripts that are kept as a table of speaker and text."""

from collections import defaultdict

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Place, Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import COLUMNS, Cells, TableOptions
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import read_spans


def read_transcript_table(source: Source, options: TableOptions) -> tuple[list[Transcript], dict[str, str]]:
    """A transcript for each recording in a table of speaker and text, and the children that it names."""
    table = read_rows(source, COLUMNS, [["recording_id"], ["speaker"], ["text"]], options.columns)
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if "start_ms" in table.headings and {"end_ms", "duration_ms"} & set(table.headings):
        spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    cells = Cells()
    lines: dict[Place, list[Utterance]] = defaultdict(list)
    speakers: dict[Place, dict[str, Speaker]] = defaultdict(dict)
    children = {}
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            place, code, speaker = cells.place(row), row["speaker"].strip().upper(), cells.speaker(row)
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from error
        if not code:
            raise InputError(f"{source}, line {line}: the row has no speaker.")
        code = "CHI" if code in ("CHILD", "TARGET_CHILD") else code
        lines[place].append(Utterance(code, " ".join(row["text"].split()), span))
        role = row.get("role", "").strip().replace(" ", "_") or code
        is_child = role.lower() in ("chi", "child", "target_child")
        speakers[place].setdefault(
            code, Speaker("Target_Child" if is_child else role, speaker.age, speaker.sex, speaker.group)
        )
        if is_child and (child := row.get("child_id", "").strip()):
            children[place.recording_id] = child
    return [Transcript(place, ("eng",), speakers[place], tuple(lines[place])) for place in lines], children
