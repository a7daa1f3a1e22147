"""Saving a table of results for people to open."""

import csv
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.reading import holds_release
from childes_aligned.metadata.release.schema import FILES
from childes_aligned.metadata.storage.files import atomic
from childes_aligned.metadata.storage.paths import StrPath, user_path

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_path(path: StrPath) -> Path:
    """Call this before the work, so that a wrong name costs none."""
    checked = user_path(path)
    if checked.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise UsageError(f"{path}: a table is saved as .csv, .tsv or .parquet.")
    if checked.name in FILES and holds_release(checked.parent):
        raise UsageError(f"{path} is part of a release. Choose another name.")
    return checked


def save_table(table: pa.Table, path: StrPath) -> None:
    """In a file of text, a cell that a spreadsheet would take for a formula gets an apostrophe before it."""
    checked = table_path(path)
    with atomic(checked) as temporary:
        if checked.suffix.lower() == ".parquet":
            pq.write_table(table, temporary)
            return
        with temporary.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
            writer = csv.writer(file, delimiter=_SEPARATORS[checked.suffix.lower()])
            writer.writerow(table.column_names)
            writer.writerows(map(_as_text, row.values()) for row in table.to_pylist())


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
