"""The edits of one release's lines: those that the release has applied, and those in the file of edits."""

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from childes_aligned.curation.clips.edits import PlacedEdits, line_of, place_edits, problem_with_times
from childes_aligned.curation.history.edits import (
    Edit,
    Edits,
    EditVerdict,
    decoded_lines,
    edit_of_row,
    read_edits,
    write_edits,
)
from childes_aligned.curation.history.lines import Lines, PlainLine, follow
from childes_aligned.curation.history.past import read_past
from childes_aligned.curation.history.work_files import MALFORMED, cause_of
from childes_aligned.curation.report.line_table import LineKey, LineTable
from childes_aligned.curation.report.shared_file import ConflictError, SharedFile
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.reading import Release

_MOMENT_S = 0.001


class Version(NamedTuple):
    """A transcript as this release has it."""

    lines: Sequence[PlainLine]
    hashes: Lines


class Misfit(NamedTuple):
    """An edit that the next release will not apply."""

    recording_id: str
    edit: Edit
    problem: str
    nearest_line: int | None  # the line that is now where the edit's line was


class _RecordingEdits(NamedTuple):
    in_file: Edits  # what the others were worked out from
    by_line: dict[int, Edit]
    misfits: list[Misfit]


class PageEdits:
    """The file may have been begun on an earlier version, whose lines had other numbers."""

    def __init__(self, release: Release | LineTable, path: Path) -> None:
        self.path = path
        self.file = SharedFile(path, _read_if_present, write_edits)
        self.version_of = lru_cache(maxsize=16)(self._version_of)
        self._lines = release if isinstance(release, LineTable) else LineTable(release)
        recordings = self._lines.release.recordings.to_pydict()
        self._durations = dict(zip(recordings["recording_id"], recordings["duration_ms"], strict=True))
        self._inherited: dict[str, Edits] = {}
        for past in read_past(self._lines.release):
            self._inherited[past.recording_id] = (*self._inherited.get(past.recording_id, ()), *past.edits)
        self._applied = {edit.origin for own in self._inherited.values() for edit in own}
        self._placed: dict[str, _RecordingEdits] = {}
        self._all()  # a file that is not ours is refused before anything is added to it

    def rows(self) -> list[dict[str, Any]]:
        """The edit of each line that has one, under the number that the line has in this release."""
        return [
            {
                "recording_id": name,
                "utterance_index": index,
                "value": value_of(edit),
                "is_applied": edit.origin in self._applied,
            }
            for name, own in self._all().items()
            for index, edit in own.by_line.items()
            if edit.verdict != EditVerdict.UNDO
        ]

    def lines_with(self, verdict: EditVerdict) -> list[LineKey]:
        return [
            (name, index)
            for name, own in self._all().items()
            for index, edit in own.by_line.items()
            if edit.verdict == verdict
        ]

    def misfits(self) -> list[Misfit]:
        return [misfit for own in self._all().values() for misfit in own.misfits]

    def save(self, row: Mapping[str, Any]) -> None:
        """Put one edit into what the file holds now. A verdict of None takes the line's edit back.

        The row's `transcript` is the one that the page showed, which may be of an earlier release. Its `expected` is
        the edit that the page showed. If the line has another by now, nothing is saved.
        """
        name = str(row["recording_id"])
        version = self.version_of(name)
        with self.file.held():
            saved = self.file.read()
            new = self._edit_of(row, version, time.time())
            index = line_of(new, *version)
            if index is not None and (problem := problem_with_times(new, self._durations.get(name))):
                raise UsageError(f"The edit was not saved, because {problem}.")
            present = self._of_recording(name, saved).by_line.get(index) if index is not None else None
            if index is not None and "expected" in row and value_of(present) not in (row["expected"], value_of(new)):
                raise ConflictError("Another tab or listener has changed this line.", value_of(present))
            if present and new.is_older_than(present):  # that edit was made by a clock that is ahead of ours
                new = self._edit_of(row, version, (present.saved_at or 0) + _MOMENT_S)

            def is_replaced(edit: Edit) -> bool:
                if index is None:
                    return (edit.utterance_index, edit.lines) == (new.utterance_index, new.lines)
                return line_of(edit, *version) == index

            # An edit that is taken back leaves a row that says so, because some release may have applied it already.
            kept = (edit for edit in saved.get(name, ()) if not is_replaced(edit))
            self.file.write({**saved, name: (*kept, new)})

    def _edit_of(self, row: Mapping[str, Any], version: Version, saved_at: float) -> Edit:
        complete = {
            **row,
            "verdict": row["verdict"] or EditVerdict.UNDO,
            "duration_ms": row.get("duration_ms") or self._durations.get(row["recording_id"]),
            "saved_at": saved_at,
        }
        try:
            return edit_of_row(complete, decoded_lines(row["transcript"]) if "transcript" in row else version.hashes)
        except MALFORMED as error:
            raise UsageError(f"The edit was not saved: {cause_of(error)}.") from None

    def _version_of(self, recording_id: str) -> Version:
        lines = self._lines.plain_lines(recording_id)
        return Version(lines, Lines.of(lines))

    def _all(self) -> dict[str, _RecordingEdits]:
        saved = self.file.read()
        inheriting = (name for name, own in self._inherited.items() if own and name in self._durations)
        return {name: self._of_recording(name, saved) for name in sorted({*saved, *inheriting})}

    def _of_recording(self, name: str, saved: Mapping[str, Edits]) -> _RecordingEdits:
        """The edits are placed as the next release will place them, and again only when they have changed."""
        in_file = saved.get(name, ())
        known = self._placed.get(name)
        if known is None or known.in_file != in_file:
            inherited = self._inherited.get(name, ()) if name in self._durations else ()
            edits = (*inherited, *(edit for edit in in_file if edit.origin not in self._applied))
            version = self.version_of(name)
            placed = place_edits(edits, *version, self._durations.get(name))
            known = _RecordingEdits(in_file, placed.by_line, _open_misfits(name, placed, version))
            self._placed[name] = known
        return known


def value_of(edit: Edit | None) -> dict[str, Any] | None:
    """What the page shows of an edit, and compares with another."""
    if edit is None or edit.verdict == EditVerdict.UNDO:
        return None
    return {"verdict": edit.verdict, **(edit.span._asdict() if edit.span else {})}


def row_of_misfit(misfit: Misfit) -> dict[str, Any]:
    return {
        "recording_id": misfit.recording_id,
        "utterance_index": misfit.nearest_line,
        "text": misfit.edit.text,
        "value": value_of(misfit.edit),
        "problem": misfit.problem,
    }


def _open_misfits(name: str, placed: PlacedEdits, version: Version) -> list[Misfit]:
    """Less those whose place has the same edit anyway, or has been reviewed again since."""
    misfits = []
    for edit, problem in placed.misfits:
        if not version.lines:
            misfits.append(Misfit(name, edit, "its recording is not in this release", None))
            continue
        index = follow(edit.utterance_index, edit.lines, version.hashes) if edit.lines else None
        index = min(edit.utterance_index if index is None else index, len(version.lines) - 1)
        other = placed.by_line.get(index)
        is_newer = other is not None and (other.saved_at or 0) > (edit.saved_at or 0)
        is_settled = value_of(other) == value_of(edit) or (is_newer and value_of(other) is not None)
        if not is_settled:
            misfits.append(Misfit(name, edit, problem, index))
    return misfits


def _read_if_present(path: Path) -> Mapping[str, Edits]:
    return read_edits(path) if path.exists() else {}
