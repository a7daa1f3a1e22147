"""Tables of finished timestamps, in which each row is a clip."""

import re
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Place, Span, Speaker
from childes_aligned.metadata.release.schema import CONFIG_NAME
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import COLUMNS, Cells, TableOptions
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import read_spans


class TimedRow(NamedTuple):
    place: Place
    config: str
    span: Span
    text: str
    speaker: str
    child: Speaker


def read_timestamps(source: Source, options: TableOptions) -> tuple[list[TimedRow], list[LeftOut]]:
    """The rows of a timestamps table, with their times and text untouched, and those that cannot be clips."""
    required = [["recording_id"], ["start_ms"], ["end_ms", "duration_ms"], ["text"]]
    table = read_rows(source, COLUMNS, required, options.columns)
    if not (numbered := list(table.rows)):
        raise InputError(f"{source}: the table has headings but no rows.")
    spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    named = _config_in_path(source)
    cells = Cells()
    rows, left_out = [], []
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            config = row.get("config", "").strip().lower() or named
            if not CONFIG_NAME.fullmatch(config):
                raise InputError(f"{config[:80]!r} cannot name a config: use letters, digits, - and _")
            if span is None or not 0 <= span.start_ms < span.end_ms <= MAX_RECORDING_MS:
                raise InputError(
                    f"{row['start_ms']!r} to {row.get('end_ms', row.get('duration_ms'))!r} is no time span"
                )
            if not row["text"].strip():
                raise InputError("it has no text")
            speaker = row.get("speaker", "").strip().upper() or "CHI"
            rows.append(TimedRow(cells.place(row), config, span, row["text"], speaker, cells.speaker(row)))
        except InputError as error:
            left_out.append(LeftOut(row["recording_id"], Reason.BAD_ROW, f"{source}, line {line}: {error}", fault=True))
    return rows, left_out


def _config_in_path(source: Source) -> str:
    for part in reversed([*source.folders[-1:], *source.name.split("/")]):
        if len(named := {"general", "asr"} & set(re.split(r"[\W_]+", part.lower()))) == 1:
            return named.pop()
    return "general"
