"""A listener's corrections, and the file in which the report page saves them."""

import base64
import json
import math
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from childes_aligned.curation.history.lines import Lines
from childes_aligned.curation.history.work_files import reading, whole_number, write_durably
from childes_aligned.metadata.records import MAX_RECORDING_MS, Span
from childes_aligned.metadata.storage.digests import digest

EDITS_FORMAT = "childes-aligned edits 1"
MAX_EDITS_BYTES = 256 << 20


class EditVerdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = "undo"  # it takes back an edit that a release has inherited


class Edit(NamedTuple):
    utterance_index: int
    text: str | None  # the line as it was; None in a pushed release
    verdict: EditVerdict
    span: Span | None = None  # the times that were accepted
    lines: Lines | None = None  # the transcript as it was, by which the edit follows its line
    duration_ms: int | None = None  # of the media that the listener heard
    saved_at: float | None = None  # in seconds since 1970
    origin: str = ""  # a key of the row that it came from, so that a file that is given twice counts once
    is_dormant: bool = False  # its line was not found last time, and that has been reported

    def is_older_than(self, other: "Edit") -> bool:
        return self.saved_at is not None and other.saved_at is not None and self.saved_at < other.saved_at


Edits = tuple[Edit, ...]


def edit_of_row(row: Mapping[str, Any], lines: Lines | None) -> Edit:
    verdict = EditVerdict(row["verdict"])
    span = None
    if verdict == EditVerdict.ACCEPT:
        span = Span(int(row["start_ms"]), int(row["end_ms"]))
    if span and not 0 <= span.start_ms < span.end_ms <= MAX_RECORDING_MS:
        raise ValueError(f"{span.start_ms} to {span.end_ms} ms is no time span")
    index = whole_number(row["utterance_index"])
    if not 0 <= index < 2**31:
        raise ValueError(f"there is no line {index}")
    text = str(row["text"]) if row["text"] else None
    duration_ms = int(row["duration_ms"]) if row.get("duration_ms") else None
    saved_at = float(row["saved_at"]) if row.get("saved_at") else None
    if saved_at and not math.isfinite(saved_at):
        raise ValueError(f"{saved_at} is no time of saving")
    origin = digest(str(row["recording_id"]), index, text, verdict.value, span and tuple(span), saved_at)
    return Edit(index, text, verdict, span, lines, duration_ms, saved_at, origin)


def row_of_edit(recording_id: str, edit: Edit) -> dict[str, Any]:
    row = {
        "recording_id": recording_id,
        "utterance_index": edit.utterance_index,
        "text": edit.text or "",
        "verdict": edit.verdict,
    }
    return row | (edit.span._asdict() if edit.span else {})


def read_edits(path: Path) -> dict[str, Edits]:
    """Each recording's edits, oldest first."""
    edits: dict[str, list[Edit]] = defaultdict(list)
    with reading(path, "edits", EDITS_FORMAT, MAX_EDITS_BYTES) as saved:
        versions = {key: decoded_lines(stored) for key, stored in saved.get("transcripts", {}).items()}
        for row in saved["edits"]:
            lines = versions[row["transcript"]] if "transcript" in row else None
            edits[str(row["recording_id"])].append(edit_of_row(row, lines))
    return {name: tuple(own) for name, own in edits.items()}


def write_edits(path: Path, edits: Mapping[str, Edits]) -> None:
    """Each edit is one line of the file, so that version control shows what has changed."""
    rows = []
    transcripts = []
    keys: dict[Lines, str] = {}
    for name, own in sorted(edits.items()):
        for edit in own:
            row = row_of_edit(name, edit) | {"duration_ms": edit.duration_ms, "saved_at": edit.saved_at}
            if edit.lines and edit.lines not in keys:
                keys[edit.lines] = lines_key(edit.lines)
                transcripts.append(f'"{keys[edit.lines]}": {json.dumps(encoded_lines(edit.lines))}')
            if edit.lines:
                row["transcript"] = keys[edit.lines]
            rows.append(json.dumps(row))
    members = [
        f'"format": "{EDITS_FORMAT}"',
        '"edits": [\n' + ",\n".join(rows) + "\n]",
        '"transcripts": {\n' + ",\n".join(transcripts) + "\n}",
    ]
    write_durably(path, "{\n" + ",\n".join(members) + "\n}\n")


def lines_key(lines: Lines) -> str:
    return digest(*lines)


def encoded_lines(lines: Lines) -> dict[str, str | None]:
    worded = None if lines.worded is None else base64.b64encode(lines.worded).decode()
    return {"timed": base64.b64encode(lines.timed).decode(), "worded": worded, "whole": lines.whole}


def decoded_lines(stored: Mapping[str, Any]) -> Lines:
    worded = None if stored["worded"] is None else base64.b64decode(stored["worded"])
    return Lines(base64.b64decode(stored["timed"]), worded, stored["whole"])
