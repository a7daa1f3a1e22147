"""Writing the new times back: into copies of the transcripts, and as Praat TextGrids."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from praatio import textgrid

from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.tasks import Task
from childes_aligned.metadata.errors import UsageError, listing, warn
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import atomic, locked, write_text
from childes_aligned.metadata.storage.owned_files import OwnedFiles
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import BULLET, MAIN_TIER, MAX_TRANSCRIPT_BYTES

_SUFFIXES = (".cha", ".TextGrid")
_VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".wmv", ".mts")
_MEDIA = re.compile(r"(?<![^\r\n])(@Media:[^\r\n,]*,[ \t]*\w+)([^\r\n]*)", re.IGNORECASE)
_AFTER_IDS = re.compile(
    r"(?<![^\r\n])@(?:ID|Participants):[^\r\n]*(?:(?:\r\n?|\n)[ \t][^\r\n]*)*(\r\n?|\n)", re.IGNORECASE
)
_OLD_BULLET = re.compile(rf"[ \t]?{BULLET.pattern}")
_EMPTY_CONTINUATION = re.compile(r"(?>\r\n?|\n)[ \t]*(?=[\r\n]|\Z)")


def refuse_input_folder(folder: Path, transcripts: Path) -> None:
    source = transcripts.resolve()
    if folder.resolve() in (source, source.parent):
        raise UsageError("The corrected transcripts need a folder of their own: they never replace the input.")


def write_corrected(folder: Path, pairs: Sequence[tuple[Task, Result]]) -> None:
    """A file that someone has changed since it was written here is left as it is."""
    with locked(folder, "lock-corrected") as work:
        OwnedFiles(folder, "corrected").claim(
            f"{task.recording_id}{suffix}" for task, _ in pairs for suffix in _SUFFIXES
        )
        changed = []
        for task, result in pairs:
            for suffix, content in _copies(task, result, work):
                path = folder / f"{task.recording_id}{suffix}"
                record = work / "corrected" / digest(task.recording_id, suffix)
                ours = [digest(content), *(record.read_text(encoding="utf-8").split() if record.exists() else ())]
                present = digest(path.read_bytes()) if path.exists() else digest(content)
                if present not in ours:
                    changed.append(str(path))
                    continue
                write_text(record, f"{present} {digest(content)}")  # either may be there after a crash
                with atomic(path) as temporary:
                    temporary.write_bytes(content)
    if changed:
        warn(f"These files were changed after they were written, so they keep their old times:{listing(changed)}")


def _copies(task: Task, result: Result, scratch: Path) -> Iterator[tuple[str, bytes]]:
    """The suffix and content of each file for one recording."""
    rows = result.utterances.select(["speaker", "text", "start_ms", "end_ms"]).to_pylist()
    spans = [None if row["start_ms"] is None else Span(row["start_ms"], row["end_ms"]) for row in rows]
    if isinstance(task.source, Source):
        had_mark = task.source.read_bytes(MAX_TRANSCRIPT_BYTES).startswith(codecs.BOM_UTF8)
        text = with_bullets(task.source.read_text(MAX_TRANSCRIPT_BYTES), spans, task.media)
        yield ".cha", text.encode("utf-8-sig" if had_mark else "utf-8")
    lines = sorted((span, row["speaker"], row["text"]) for span, row in zip(spans, rows, strict=True) if span)
    _write_textgrid(scratch / "textgrid", lines, result.audio.duration_ms if result.audio else 0)
    yield ".TextGrid", (scratch / "textgrid").read_bytes()
    (scratch / "textgrid").unlink()


def with_bullets(text: str, spans: Sequence[Span | None], media: Path) -> str:
    """Every byte stays but the main tier's bullets and the @Media status. An unresolved line has no bullet."""
    remaining = iter(spans)

    def line(match: re.Match[str]) -> str:
        span, tier = next(remaining), match[0]
        body = tier.rstrip(" \t")
        if "\x15" in body:
            body = _EMPTY_CONTINUATION.sub("", _OLD_BULLET.sub("", body))
        return body + (f" \x15{span.start_ms}_{span.end_ms}\x15" if span else "") + tier[len(tier.rstrip(" \t")) :]

    text = MAIN_TIER.sub(line, text)
    status = "" if any(spans) else ", unlinked"
    text, found = _MEDIA.subn(lambda match: match[1] + status, text)
    if not found and (headers := list(_AFTER_IDS.finditer(text))):
        kind = "video" if media.suffix.lower() in _VIDEO_SUFFIXES else "audio"
        last = headers[-1]
        text = f"{text[: last.end()]}@Media:\t{media.stem}, {kind}{status}{last[1]}{text[last.end() :]}"
    return text


def _write_textgrid(path: Path, lines: Sequence[tuple[Span, str, str]], duration_ms: int) -> None:
    """A tier for each speaker. Intervals in a tier cannot overlap, so a speaker who does gets a second one."""
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for (start, end), speaker, text in lines:
        while speaker in tiers and tiers[speaker][-1][1] > start / 1000:
            speaker += "+"
        tiers.setdefault(speaker, []).append((start / 1000, end / 1000, text))
    end_s = max([duration_ms, *(span.end_ms for span, _, _ in lines)]) / 1000
    grid = textgrid.Textgrid(0, end_s)
    for name, intervals in (tiers or {"CHI": []}).items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, end_s))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
