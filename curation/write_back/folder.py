"""The folder of exported files. It remembers what was written, so that a change is never lost and can come back."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.curation.history.lines import PlainLine
from childes_aligned.curation.write_back.protocol import Copy, Mark, TimedTranscript
from childes_aligned.metadata.children.places import is_safe_id
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, atomic, write_text

_DIGESTS = "corrected"
_BASELINES = "exported"


class Baseline(NamedTuple):
    """A file with tiers, as it was written."""

    name: str  # below the folder
    recording_id: str  # in the release
    duration_ms: int | None
    lines: Sequence[PlainLine]  # of the transcript
    marks: Sequence[Mark]


def is_changed(folder: Path, name: str) -> bool:
    """Whether someone has changed the file since it was written."""
    path = folder / name
    record = _digests_path(folder, name)
    ours = record.read_text(encoding="utf-8").split() if record.exists() else ()
    return path.exists() and digest(path.read_bytes()) not in ours


def store(folder: Path, name: str, copy: Copy, timed: TimedTranscript) -> bool:
    """Write a file into the locked folder, unless that would replace someone's changes."""
    path = folder / name
    present = path.read_bytes() if path.exists() else copy.content
    if present != copy.content and is_changed(folder, name):
        return False
    write_text(_digests_path(folder, name), f"{digest(present)} {digest(copy.content)}")  # a crash may leave either
    if copy.marks:
        lines = [(line.speaker, line.text, line.bullet) for line in timed.transcript.utterances]
        baseline = Baseline(name, timed.recording_id, timed.duration_ms, lines, copy.marks)
        write_text(folder / WORK / _BASELINES / digest(name), json.dumps(baseline._asdict()))
    with atomic(path) as temporary:
        temporary.write_bytes(copy.content)
    return True


def export_folder_of(path: Path) -> Path | None:
    """The folder of exported files that this is, or lies in."""
    return next((folder for folder in (path, *path.parents) if (folder / WORK / _BASELINES).is_dir()), None)


def baselines(folder: Path) -> Iterator[Baseline]:
    for path in sorted((folder / WORK / _BASELINES).glob("[!.]*")):
        try:
            stored = Baseline(**json.loads(path.read_text(encoding="utf-8")))
            if not is_safe_id(stored.name):
                raise ValueError(f"{stored.name!r} is outside the folder")
            lines = [(speaker, text, bullet and Span(*bullet)) for speaker, text, bullet in stored.lines]
            marks = [Mark(line, tier, label, Span(*span), guess) for line, tier, label, span, guess in stored.marks]
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged ({error}). Export into a new folder.") from error
        yield stored._replace(lines=lines, marks=marks)


def _digests_path(folder: Path, name: str) -> Path:
    stem, _, suffix = name.rpartition(".")
    return folder / WORK / _DIGESTS / digest(stem, f".{suffix}")
