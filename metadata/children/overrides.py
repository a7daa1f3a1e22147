"""A user's own table of which child is in which recording."""

import fnmatch
from collections.abc import Mapping
from pathlib import Path

from childes_aligned.metadata.children.places import below_corpus, comparable_name, without_media_suffix
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import read_rows

_COLUMNS = {"recording_id": ("recordingid", "recording", "path", "pattern"), "child_id": ("childid", "child")}


class ChildrenTable:
    """Child ids by a recording's path, a folder or a glob. The longest row that matches wins."""

    def __init__(self, rows: Mapping[str, str]) -> None:
        self.rows = {_comparable(pattern): child for pattern, child in rows.items()}
        self.unused = set(self.rows)
        self._globs = [pattern for pattern in self.rows if "*" in pattern or "?" in pattern]

    @classmethod
    def read(cls, path: Path) -> "ChildrenTable":
        if not path.is_file():
            raise InputError(f"{path}: no such table of children.")
        rows: dict[str, str] = {}
        for line, row in read_rows(Source.of(path), _COLUMNS, [["recording_id"], ["child_id"]]).rows:
            pattern = row["recording_id"].strip()
            child = row["child_id"].strip()
            if not pattern or not child or rows.setdefault(pattern, child) != child:
                raise InputError(f"{path}, line {line}: each recording_id needs exactly one child_id.")
        return cls(rows)

    def child_of(self, place: Place) -> str | None:
        matches = []
        for path in map(comparable_name, (place.recording_id, place.path, below_corpus(place))):
            parts = path.split("/")
            matches += [folder for n in range(len(parts)) if (folder := "/".join(parts[: n + 1])) in self.rows]
            matches += [glob for glob in self._globs if fnmatch.fnmatchcase(path, glob)]
        self.unused.difference_update(matches)
        return self.rows[max(matches, key=len)] if matches else None


def _comparable(pattern: str) -> str:
    path = comparable_name(pattern.replace("\\", "/").removeprefix("./").strip("/"))
    return without_media_suffix(path.removesuffix(".cha"))
