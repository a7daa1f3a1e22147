"""What a user knows beforehand of where each clip was cut."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from childes_aligned.curation.locate.library import Library
from childes_aligned.curation.locate.searching import Region
from childes_aligned.metadata.children.places import comparable_name, without_media_suffix
from childes_aligned.metadata.errors import InputError, MediaError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import TIME_COLUMNS, has_times, read_spans

_AROUND_MS = 2000  # bullets are loose, and people cut generously
_LONGEST_MS = 600_000  # beyond this, searching the whole recording is as quick
_COLUMNS = {
    "clip": ("clip", "clipid", "filename", "file"),
    "recording_id": ("recordingid", "recording"),
    "utterance_index": ("utteranceindex", "index"),
    "label": ("label", "text", "word"),
    **TIME_COLUMNS,
}


class Hint(NamedTuple):
    places: list[Region]
    label: str
    problem: str  # why the hint cannot be followed


def read_hints(path: Path, library: Library) -> dict[str, Hint]:
    """By clip, less its extension. A clip may have several rows, one for each candidate."""
    table = read_rows(Source.of(path), _COLUMNS, [["clip"]])
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if has_times(table):
        spans = read_spans(str(path), table, [row for _, row in numbered], None)
    hints: dict[str, Hint] = defaultdict(lambda: Hint([], "", ""))
    for (line, row), span in zip(numbered, spans, strict=True):
        clip = clip_key(row["clip"])
        hint = hints[clip]._replace(label=row.get("label", "").strip() or hints[clip].label)
        try:
            recording = row.get("recording_id", "").strip()
            times = [cell for name in TIME_COLUMNS if (cell := row.get(name, "").strip())]
            if times and (span is None or not 0 <= span.start_ms < span.end_ms):
                raise InputError(f"{' to '.join(map(repr, times))} is not a start and an end.")
            if times and not recording:
                raise InputError("it has times, and no recording_id.")
            if recording:
                hint.places.append(_region(library, recording, span, row.get("utterance_index", "").strip()))
        except (InputError, MediaError) as error:
            hint = hint._replace(problem=f"{path}, line {line}: {error}")
        hints[clip] = hint
    return dict(hints)


def _region(library: Library, recording_id: str, span: Span | None, index: str) -> Region:
    number = library.number_of(recording_id)
    if span is None and index:
        lines = library.transcript(number).utterances
        if not index.isdecimal() or int(index) >= len(lines):
            raise InputError(f"{recording_id} has no line {index}. Give its transcript with --transcripts.")
        span = lines[int(index)].bullet
    if span and 0 < span.duration_ms <= _LONGEST_MS:
        return Region(number, Span(span.start_ms - _AROUND_MS, span.end_ms + _AROUND_MS))
    return Region(number, None)


def clip_key(name: str) -> str:
    return without_media_suffix(comparable_name(name.strip().replace("\\", "/")))
