"""Reading a table as people save it: CSV, TSV, JSONL, Parquet or Excel, with any usual spelling of its columns."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.metadata.errors import InputError, warn
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.workbooks import Sheet, read_sheets

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".jsonl", ".ndjson", ".parquet", ".xlsx")
MAX_TABLE_BYTES = 2 << 30
MAX_TITLE_LINES = 50

Spellings = Mapping[str, Sequence[str]]


class Table(NamedTuple):
    headings: dict[str, str]  # our name for each column that was found, and the file's
    rows: Iterator[tuple[int, dict[str, str]]]  # with their line numbers; empty rows are skipped


def squeeze(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


def read_rows(
    source: Source, spellings: Spellings, required: Sequence[Sequence[str]], mapping: Mapping[str, str] | None = None
) -> Table:
    """Read the columns in `spellings`, best spelling first. One column of each `required` group must be there.

    A heading that could be two of our columns is the first of them.
    """
    source.require_readable()
    unknown = set(mapping or {}) - set(spellings)
    if unknown:
        raise InputError(f"Cannot map a column to {sorted(unknown)}. The names are: {', '.join(spellings)}.")
    spellings = {**spellings, **{name: [squeeze(heading)] for name, heading in (mapping or {}).items()}}
    required = [*required, *([name] for name in mapping or {})]
    closest: tuple[int, list[str], list[str]] = (len(required) + 1, [], [])
    for header, rows in _candidates(source):
        keys = [squeeze(heading) for heading in header]
        found: dict[str, str | None] = {}
        for name, options in spellings.items():
            free = (spelling for spelling in options if spelling not in found.values() or name in (mapping or {}))
            found[name] = next((spelling for spelling in free if spelling in keys), None)
        missing = [group[0] for group in required if not any(found[name] for name in group)]
        if missing:
            closest = min(closest, (len(missing), missing, header), key=lambda option: (option[0], -len(option[2])))
            continue
        if twice := [key for key in found.values() if key and keys.count(key) > 1]:
            raise InputError(f"{source}: two columns are called {header[keys.index(twice[0])]!r}. Remove one.")
        positions = {name: keys.index(key) for name, key in found.items() if key}
        return Table({name: header[i] for name, i in positions.items()}, _pick(source, header, positions, rows))
    _, missing, header = closest
    if not header:
        raise InputError(f"{source}: the table is empty.")
    raise InputError(
        f"{source}: no column for {', '.join(missing)} among {str(header)[:300]}. "
        f"Rename one, or name it with --column {missing[0]}=HEADING."
    )


_Rows = Iterable[tuple[int, list[str]]]


def _pick(
    source: Source, header: list[str], positions: dict[str, int], rows: _Rows
) -> Iterator[tuple[int, dict[str, str]]]:
    width = len(header)
    for line, cells in rows:
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{source}, line {line}: {len(cells)} cells under {width} headings. Quote text that holds a separator."
            )
        cells += [""] * (width - len(cells))
        yield line, {name: cells[i] for name, i in positions.items()}


def _candidates(source: Source) -> Iterator[tuple[list[str], _Rows]]:
    """Each way to see the file as a header and rows."""
    if source.suffix == ".parquet":
        yield _parquet(source)
        return
    if source.suffix == ".xlsx":
        yield from _workbook(source)
        return
    text = source.read_text(MAX_TABLE_BYTES)
    if source.suffix in (".jsonl", ".ndjson"):
        yield _json_lines(source, text)
        return
    top = io.StringIO(text[: 1 << 17], newline="")
    offset = 0
    for number, line in enumerate(islice(top, MAX_TITLE_LINES), 1):
        offset += len(line)
        separators = [separator for separator in ",\t;|" if separator in line]
        if line.strip() and not separators:
            separators = [","]  # a table of one column
        for separator in separators:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
            yield header, _delimited(source, text, offset, separator, number)


def _delimited(source: Source, text: str, offset: int, separator: str, above: int) -> _Rows:
    body = text[offset:]
    # A TSV is as often written with no quoting at all, and CHAT text can start with a quotation mark.
    raw = separator == "\t" and _has_stray_quotes(body)
    reader = csv.reader(
        io.StringIO(body, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    try:
        for cells in reader:
            yield above + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{source}, line {above + reader.line_num}: {error}. Check the quoting.") from error


def _has_stray_quotes(body: str) -> bool:
    return '"' in re.sub(r'(?<![^\t\r\n])"(?:[^"\t]|"")*+"(?![^\t\r\n])', "", body)


def _json_lines(source: Source, text: str) -> tuple[list[str], _Rows]:
    objects = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source}, line {number}: not JSON: {str(error)[:200]}") from error
        if not isinstance(value, dict):
            raise InputError(f"{source}, line {number}: expected one JSON object on each line.")
        objects.append((number, value))
    header = list(dict.fromkeys(key for _, value in objects for key in value))
    return header, ((number, [_cell(value.get(key)) for key in header]) for number, value in objects)


def _workbook(source: Source) -> Iterator[tuple[list[str], _Rows]]:
    sheets = read_sheets(source)
    for sheet in sheets.values():
        for _, header in sheet[:MAX_TITLE_LINES]:
            yield header, _rows_below(source, header, sheets)


def _rows_below(source: Source, header: list[str], sheets: Mapping[str, Sheet]) -> _Rows:
    """The rows of every sheet that has this header."""
    for name, sheet in sheets.items():
        top = [cells for _, cells in sheet[:MAX_TITLE_LINES]]
        if header in top:
            yield from sheet[top.index(header) + 1 :]
        elif sheet:
            warn(f"{source}: the sheet {name!r} has other headings than the table, so it was not read.")


def _parquet(source: Source) -> tuple[list[str], _Rows]:
    try:
        file = pq.ParquetFile(pa.BufferReader(source.read_bytes(MAX_TABLE_BYTES)))
        table = file.read([field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)])
        columns = [map(_cell, column.to_pylist()) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source}: not a readable Parquet file: {error}") from error
    return table.column_names, enumerate(map(list, zip(*columns, strict=True)), 1)


def _cell(value: object) -> str:
    return "" if value is None else str(value)
