"""Columns of times, in whichever unit and number style they were written, as integer milliseconds."""

import re
import statistics
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.tables.columns import Table, squeeze

_MS_IN = {"ms": 1, "s": 1000}
# The endings of a heading that state its unit. ELAN writes ss.msec for seconds, and hh:mm:ss.ms for a clock.
_UNIT_ENDINGS = {
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], "ms"),
    **dict.fromkeys(["ssmsec", "hhmmssms", "s", "sec", "secs", "seconds"], "s"),
}
_STEMS = {
    "start_ms": ("start", "starttime", "begin", "begintime", "onset", "onsettime", "tmin", "offset"),
    "end_ms": ("end", "endtime", "stop", "stoptime", "tmax", "offset", "offsettime"),
    "duration_ms": ("duration", "dur"),
}
# An offset is a start if no other column is one, as in NeMo's manifests, and an end beside an onset.
TIME_COLUMNS = {
    name: tuple(stem + ending for stem in stems for ending in (*_UNIT_ENDINGS, "")) for name, stems in _STEMS.items()
}
# The median length of a table's rows, in ms: what is believed of a stated unit, and what settles an unstated one.
_POSSIBLE_MS = (50, 300_000)
_USUAL_MS = (300, 30_000)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)")
_STYLES = {
    ".": re.compile(r"[+-]?(?:(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{2,3}){0,3},\d{3})(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d\d?)?"),
    ",": re.compile(r"[+-]?(?:(?:\d{1,15}|[1-9]\d{0,2}(?:\.\d{3}){1,4})(?:,\d*)?|,\d+)(?:[eE][+-]?\d\d?)?"),
}
_SPACERS = str.maketrans("", "", " \t\u00a0\u202f\u2009'’")


class _Reading(NamedTuple):
    """One way to understand the two columns."""

    units: tuple[str, str]
    spans: tuple[Span | None, ...]
    has_fractions: tuple[bool, bool]

    @property
    def median_ms(self) -> float:
        return statistics.median([span.duration_ms for span in self.spans if span and span.duration_ms > 0] or [1000])


def has_times(table: Table) -> bool:
    return "start_ms" in table.headings and bool({"end_ms", "duration_ms"} & set(table.headings))


def read_spans(name: str, table: Table, rows: Sequence[dict[str, str]], unit: str | None) -> list[Span | None]:
    """The span of each row, or None where its cells are not times.

    `unit` is "s", "ms", or None to take it from the headings and the data. These must agree with each other.
    """
    columns = ("start_ms", "end_ms" if "end_ms" in table.headings else "duration_ms")
    headings = [table.headings[column] for column in columns]
    cells = [[unicodedata.normalize("NFKC", row[column]).translate(_SPACERS) for row in rows] for column in columns]
    stated = [_unit_of(heading, own) for heading, own in zip(headings, cells, strict=True)]
    if unit:  # it is for the columns that state none or, if both do, it corrects them
        stated = [unit, unit] if all(stated) else [own or unit for own in stated]
    readings = list(_readings(cells, stated, is_duration=columns[1] == "duration_ms"))
    possible = [reading for reading in readings if _is_possible(reading, unit)]
    if not all(stated):
        possible = _settled(possible, stated)
    if len({reading.spans for reading in possible}) == 1:
        return list(possible[0].spans)
    both = f"{name}: the columns {headings[0]!r} and {headings[1]!r}"
    if all(stated) and not possible:
        units = " and ".join(dict.fromkeys("seconds" if own == "s" else "milliseconds" for own in stated))
        raise InputError(
            f"{both} should be in {units}, but then a typical row would last {readings[0].median_ms / 1000:g} s. "
            "Give their real unit with --time-unit s or --time-unit ms."
        )
    raise InputError(f"{both} could be seconds or milliseconds. Say which with --time-unit s or --time-unit ms.")


def _readings(cells: Sequence[Sequence[str]], stated: Sequence[str | None], is_duration: bool) -> Iterator[_Reading]:
    known = stated[0] or stated[1]
    for mark in _decimal_marks([*cells[0], *cells[1]], known if all(stated) or not is_duration else None):
        starts, others = ([_number(cell, mark) for cell in column] for column in cells)
        has_fractions = (any(value and value % 1 for value in starts), any(value and value % 1 for value in others))
        for first, second in product(*([own] if own else _MS_IN for own in stated)):
            # A start and an end are in one unit unless both say otherwise, and so are two columns that say nothing.
            if first != second and not all(stated) and not (is_duration and known):
                continue
            spans = tuple(
                None if a is None or b is None else _span(a * _MS_IN[first], b * _MS_IN[second], is_duration)
                for a, b in zip(starts, others, strict=True)
            )
            yield _Reading((first, second), spans, has_fractions)


def _span(start_ms: float, other_ms: float, is_duration: bool) -> Span:
    return Span(round(start_ms), round(start_ms + other_ms if is_duration else other_ms))


def _is_possible(reading: _Reading, given_unit: str | None) -> bool:
    """Rows of many minutes are believed in milliseconds, since no other unit explains them, or if the user says so."""
    may_be_long = given_unit or reading.units[1] == "ms"
    return reading.median_ms >= _POSSIBLE_MS[0] and bool(may_be_long or reading.median_ms <= _POSSIBLE_MS[1])


def _settled(readings: Sequence[_Reading], stated: Sequence[str | None]) -> list[_Reading]:
    """The readings that the data support, where a column does not state its unit."""
    if not any(stated):  # small whole numbers settle nothing: they could as well count frames or samples
        return [
            reading
            for reading in readings
            if (reading.units[0] == "ms" and _USUAL_MS[0] <= reading.median_ms <= _USUAL_MS[1] / 2)
            or (reading.units[0] == "s" and reading.median_ms <= _USUAL_MS[1] and any(reading.has_fractions))
            or not any(reading.spans)
        ]
    if len(readings) < 2:
        return list(readings)
    unstated = stated.index(None)
    if unstated == 1:
        return [reading for reading in readings if _USUAL_MS[0] <= reading.median_ms <= _USUAL_MS[1]]
    # A start says nothing of its unit by its size. Fractions are seconds, and whole numbers are like their durations.
    return [r for r in readings if r.units[0] == ("s" if r.has_fractions[0] else stated[1])]


def _unit_of(heading: str, cells: Sequence[str]) -> str | None:
    if any(_CLOCK.fullmatch(cell) for cell in cells[:100]):
        return "s"
    words = re.findall(r"[a-z]+", heading.lower())
    endings = [squeeze(heading).removeprefix(stem) for stems in _STEMS.values() for stem in stems]
    endings += ["".join(words[-2:]), "".join(words[-1:])]
    return next((_UNIT_ENDINGS[ending] for ending in endings if ending in _UNIT_ENDINGS), None)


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
