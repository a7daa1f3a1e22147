"""Columns of times, in whichever unit and number style they were written, as integer milliseconds."""

import re
import statistics
from collections.abc import Sequence

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.tables.columns import Table, squeeze

_MS = ("ms", "msec", "millis", "milliseconds")
_SECONDS = ("s", "sec", "secs", "seconds")
_STEMS = {
    "start_ms": ("start", "starttime", "begin", "begintime", "onset", "offset"),
    "end_ms": ("end", "endtime", "stop", "stoptime"),
    "duration_ms": ("duration", "dur"),
}
TIME_COLUMNS = {
    name: tuple(stem + unit for unit in (*_MS, *_SECONDS, "") for stem in stems) for name, stems in _STEMS.items()
}
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)")
_STYLES = {
    ".": re.compile(r"[+-]?(?:(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{2,3}){0,3},\d{3})(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d\d?)?"),
    ",": re.compile(r"[+-]?(?:(?:\d{1,15}|[1-9]\d{0,2}(?:\.\d{3}){1,4})(?:,\d*)?|,\d+)(?:[eE][+-]?\d\d?)?"),
}
_SPACERS = str.maketrans("", "", " \t\u00a0\u202f\u2009'’")


def read_spans(name: str, table: Table, rows: Sequence[dict[str, str]], unit: str | None) -> list[Span | None]:
    """The span of each row, or None where its cells are not times. `unit` is "s", "ms" or None to work it out."""
    second = "end_ms" if "end_ms" in table.headings else "duration_ms"
    headings = [table.headings["start_ms"], table.headings[second]]
    cells = [[row[column].translate(_SPACERS) for row in rows] for column in ("start_ms", second)]
    units = [unit or _unit_of(heading, column) for heading, column in zip(headings, cells, strict=True)]
    units = [units[0] or units[1], units[1] or units[0]]
    readings = set()
    for mark in _decimal_marks(cells[0] + cells[1], units[0]):
        starts, others = ([_number(cell, mark) for cell in column] for column in cells)
        pairs = [(a, b) for a, b in zip(starts, others, strict=True) if a is not None and b is not None]
        guess = units[0] or _unit_from_data(pairs, second == "end_ms")
        if guess is None:
            continue
        first, last = (1000 if (given or guess) == "s" else 1 for given in units)
        readings.add(
            tuple(
                None
                if a is None or b is None
                else Span(round(a * first), round(b * last + (0 if second == "end_ms" else a * first)))
                for a, b in zip(starts, others, strict=True)
            )
        )
    if len(readings) != 1:
        raise InputError(
            f"{name}: the columns {headings[0]!r} and {headings[1]!r} could be seconds or milliseconds. "
            "Say which with --time-unit s or --time-unit ms."
        )
    return list(readings.pop())


def _unit_of(heading: str, cells: Sequence[str]) -> str | None:
    if any(_CLOCK.fullmatch(cell) for cell in cells[:100]):
        return "s"
    stems = [stem for group in _STEMS.values() for stem in group]
    suffixes = {squeeze(heading).removeprefix(stem) for stem in stems} | {re.split(r"[\W_]+", heading.lower())[-1]}
    return "ms" if suffixes & set(_MS) else "s" if suffixes & set(_SECONDS) else None


def _decimal_marks(cells: Sequence[str], unit: str | None) -> list[str]:
    """The decimal marks that fit the most cells. If both do, as with 1,234, a known unit settles it."""
    marked = [cell for cell in cells if not cell.isdigit()]
    fits = {mark: sum(style.fullmatch(cell) is not None for cell in marked) for mark, style in _STYLES.items()}
    if fits["."] != fits[","] or not fits["."]:
        return [max(fits, key=fits.__getitem__)]
    seen, other = (",", ".") if any("," in cell for cell in marked) else (".", ",")
    return [seen] if unit == "s" else [other] if unit == "ms" else [seen, other]


def _number(cell: str, mark: str) -> float | None:
    if _STYLES[mark].fullmatch(cell):
        return float(cell.replace(",", "") if mark == "." else cell.replace(".", "").replace(",", "."))
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return None


def _unit_from_data(pairs: Sequence[tuple[float, float]], ends: bool) -> str | None:
    """The only unit in which these are the lengths of utterances. Small whole numbers settle nothing."""
    if not pairs:
        return "ms"
    typical = statistics.median(b - a if ends else b for a, b in pairs)
    if 0.1 <= typical <= 30 and any(value % 1 for pair in pairs for value in pair):
        return "s"
    return "ms" if 300 <= typical <= 15_000 else None
