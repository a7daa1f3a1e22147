"""A user's own table of which child is in which recording."""

import fnmatch
from collections.abc import Mapping
from pathlib import Path

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import read_rows

_OVERRIDE_COLUMNS = {"recording_id": ("recordingid", "recording", "path", "pattern"), "child_id": ("childid", "child")}


def read_overrides(path: Path) -> dict[str, str]:
    """A user's table of `recording_id` (a path, a folder or a glob) and `child_id`."""
    if not path.is_file():
        raise InputError(f"{path}: no such table of children.")
    overrides: dict[str, str] = {}
    table = read_rows(Source.of(path), _OVERRIDE_COLUMNS, [["recording_id"], ["child_id"]])
    for line, row in table.rows:
        pattern, child = row["recording_id"].strip(), row["child_id"].strip()
        if not pattern or not child or overrides.setdefault(pattern, child) != child:
            raise InputError(f"{path}, line {line}: each recording_id needs exactly one child_id.")
    return overrides


class Overrides:
    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = {key.replace("\\", "/").strip("/").lower().removesuffix(".cha"): v for key, v in table.items()}
        self._globs = [key for key in self._table if "*" in key or "?" in key]
        self.unused = set(self._table)

    def child_of(self, place: Place) -> str | None:
        """The longest row that matches wins."""
        matches = []
        for path in (place.recording_id.lower(), place.path.lower()):
            parts = path.split("/")
            matches += [key for n in range(len(parts)) if (key := "/".join(parts[: n + 1])) in self._table]
            matches += [key for key in self._globs if fnmatch.fnmatchcase(path, key)]
        self.unused.difference_update(matches)
        return self._table[max(matches, key=len)] if matches else None
