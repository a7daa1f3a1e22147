"""Tables of finished timestamps, in which each row is a clip."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import MAX_RECORDING_MS, SPLITS, LeftOut, Place, Span, Speaker
from childes_aligned.metadata.release.schema import CONFIG_NAME
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import Cells, TableOptions, read_lines
from childes_aligned.metadata.tables.speakers import TableSpeaker, people_of
from childes_aligned.metadata.tables.time_units import read_spans
from childes_aligned.metadata.transcripts.selection import Selection

_REQUIRED = [["start_ms"], ["end_ms", "duration_ms"], ["text"]]
_SHORTEST_MS = 20
# The words that may stand beside a config's name in the name of its file.
_FILE_WORDS = frozenset(
    {"timestamps", "times", "clips", "metadata", "manifest", "config", "childes", "aligned", *SPLITS}
)


class TimedRow(NamedTuple):
    place: Place
    config: str
    span: Span
    text: str
    speaker: TableSpeaker
    language: str


class TimedRecording(NamedTuple):
    """The rows that one table has of one recording."""

    people: dict[str, Speaker]  # by code, with those whose rows were not selected
    rows: list[TimedRow]


def read_timestamps(
    source: Source, options: TableOptions, selection: Selection, default_config: str = "general"
) -> tuple[list[TimedRecording], list[LeftOut]]:
    """The selected rows, with their times and text untouched, and the rows that cannot be clips."""
    table = read_lines(source, _REQUIRED, options)
    if not (numbered := list(table.rows)):
        raise InputError(f"{source}: the table has headings but no rows.")
    spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    config = _config_in_name(source) or default_config
    language = selection.unstated_language
    cells = Cells()
    by_recording: dict[Place, list[TimedRow]] = defaultdict(list)
    left_out = []
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            timed = _timed_row(row, span, config, language, cells)
        except InputError as error:
            left_out.append(LeftOut(row["recording_id"], Reason.BAD_ROW, f"{source}, line {line}: {error}", fault=True))
        else:
            by_recording[timed.place].append(timed)
    recordings = []
    for place, own in by_recording.items():
        try:
            recording, others = _selected(own, selection)
        except InputError as error:
            left_out.append(LeftOut(place.recording_id, Reason.UNKNOWN_CHILD, f"{source}: {error}.", fault=True))
            continue
        left_out += others
        if recording.rows:
            recordings.append(recording)
    return recordings, left_out


def _selected(rows: list[TimedRow], selection: Selection) -> tuple[TimedRecording, list[LeftOut]]:
    people = people_of(dict.fromkeys(row.speaker for row in rows), selection)
    children = {code for code, person in people.items() if person.is_target_child}
    others = [row for row in rows if row.speaker.code not in children]
    rows = _with_one_code_a_child([row for row in rows if row.speaker.code in children])
    people |= {row.speaker.code: row.speaker.details for row in rows if row.speaker.code not in people}
    rows += others
    chosen = {code for code, person in people.items() if selection.has_speaker((code, person.role))}
    languages = set(filter(selection.has_language, {row.language for row in rows}))
    name = rows[0].place.recording_id
    kept = []
    left_out = []
    for row in rows:
        if row.speaker.code not in chosen:
            left_out.append(LeftOut(name, selection.speaker_reason, row.speaker.code, duration_ms=row.span.duration_ms))
        elif row.language not in languages:
            left_out.append(LeftOut(name, selection.language_reason, row.language, duration_ms=row.span.duration_ms))
        else:
            kept.append(row)
    return TimedRecording(people, kept), left_out


def _with_one_code_a_child(rows: list[TimedRow]) -> list[TimedRow]:
    """A table may tell a recording's children apart by child_id alone. The later ones become CHI2, CHI3 and so on."""
    ids: dict[str, list[str]] = defaultdict(list)
    for speaker in dict.fromkeys(row.speaker for row in rows):
        if speaker.details.child_id and speaker.details.child_id not in ids[speaker.code]:
            ids[speaker.code].append(speaker.details.child_id)
    if all(len(own) < 2 for own in ids.values()):
        return rows
    codes = {(code, child): f"{code}{n}" for code, own in ids.items() for n, child in enumerate(own[1:], 2)}
    renamed = []
    for row in rows:
        code = codes.get((row.speaker.code, row.speaker.details.child_id or ""), row.speaker.code)
        renamed.append(row._replace(speaker=row.speaker._replace(code=code)))
    return renamed


def _timed_row(
    row: Mapping[str, str], span: Span | None, default_config: str, default_language: str, cells: Cells
) -> TimedRow:
    config = row.get("config", "").strip().lower() or default_config
    if not CONFIG_NAME.fullmatch(config):
        raise InputError(f"{config[:80]!r} cannot name a config: use letters, digits, - and _")
    if span is None or span.start_ms < 0 or span.duration_ms < _SHORTEST_MS or span.end_ms > MAX_RECORDING_MS:
        raise InputError(f"{row['start_ms']!r} to {row.get('end_ms', row.get('duration_ms'))!r} is no span of speech")
    if not row["text"].strip():
        raise InputError("it has no text")
    language = cells.language(row) or default_language
    return TimedRow(cells.place(row), config, span, row["text"], cells.speaker(row), language)


def _config_in_name(source: Source) -> str | None:
    """A file such as `timestamps_asr.csv`, or a folder below the root that is called `asr`, names its config."""
    for part in reversed(source.recording_id.lower().split("/")):
        words = set(re.findall(r"[a-z]{2,}", part)) - _FILE_WORDS
        if words in ({"general"}, {"asr"}):
            return str(words.pop())
    return None
