"""The file of edits, as the page of one release sees it."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from childes_aligned.curation.clips.edits import line_of
from childes_aligned.curation.history.edits import Edits, EditVerdict, edit_of_row, read_edits, row_of_edit, write_edits
from childes_aligned.curation.history.lines import Lines, PlainLine, stored_lines
from childes_aligned.curation.history.past import read_past
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.reading import Release


class PageEdits:
    """The file may have been begun on an earlier version, whose lines had other numbers."""

    def __init__(self, release: Release, path: Path) -> None:
        self.path = path
        self._release = release
        self._durations = {row["recording_id"]: row["duration_ms"] for row in release.recordings.to_pylist()}
        self._inherited = {past.recording_id: past.edits for past in read_past(release) if past.edits}
        self._read()  # a file that is not ours is refused before anything is added to it

    def rows(self) -> list[dict[str, Any]]:
        """The edits of this release's lines, under the numbers that the lines have in it."""
        saved = self._read()
        rows = {}
        for name, lines in stored_lines(self._release, saved).items():
            for edit, index in zip(saved[name], self._indices(name, saved[name], lines), strict=True):
                if index is not None:
                    rows[name, index] = row_of_edit(name, edit._replace(utterance_index=index))
        return [row for row in rows.values() if row["verdict"] != EditVerdict.UNDO]

    def save(self, row: Mapping[str, Any]) -> None:
        """One edit at a time into what the file holds now, so that two open pages lose nothing of each other's."""
        name = str(row["recording_id"])
        lines = stored_lines(self._release, [name])[name]
        row = {
            **row,
            "verdict": row["verdict"] or EditVerdict.UNDO,
            "duration_ms": self._durations.get(name),
            "saved_at": time.time(),
        }
        try:
            new = edit_of_row(row, Lines.of(lines))
        except ValueError as error:
            raise UsageError(f"The edit was not saved: {error}.") from None
        saved = self._read()
        earlier = saved.get(name, ())
        indices = self._indices(name, earlier, lines)
        kept = [edit for edit, index in zip(earlier, indices, strict=True) if index != new.utterance_index]
        is_inherited = any(edit.utterance_index == new.utterance_index for edit in self._inherited.get(name, ()))
        if new.verdict != EditVerdict.UNDO or is_inherited:
            kept.append(new)
        write_edits(self.path, {**saved, name: tuple(kept)})

    def _read(self) -> dict[str, Edits]:
        return read_edits(self.path) if self.path.exists() else {}

    def _indices(self, recording_id: str, edits: Edits, lines: Sequence[PlainLine]) -> list[int | None]:
        now = Lines.of(lines)
        inherited = {edit.origin: edit for edit in self._inherited.get(recording_id, ())}
        return [line_of(inherited.get(edit.origin, edit), lines, now) for edit in edits]
