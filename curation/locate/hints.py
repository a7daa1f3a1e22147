"""What is known beforehand: the recordings that can be searched, their transcripts, and where each clip may be."""

import contextlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.media.finding import MEDIA_SUFFIXES, MediaRoot
from childes_aligned.curation.clips.maker import failure
from childes_aligned.metadata.children.corpora import FILLER_FOLDERS, place_of
from childes_aligned.metadata.errors import InputError, MediaError
from childes_aligned.metadata.records import LeftOut, Place, Span, Speaker, Transcript
from childes_aligned.metadata.storage.sources import Source, find_sources
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import TIME_COLUMNS, read_spans
from childes_aligned.metadata.transcripts.chat import read_chat, recording_id_of

_AROUND_MS = 2000  # bullets are loose, and people cut generously
_COLUMNS = {
    "clip": ("clip", "clipid", "filename", "file"),
    "recording_id": ("recordingid", "recording"),
    "utterance_index": ("utteranceindex", "index"),
    "label": ("label", "text", "word"),
    **TIME_COLUMNS,
}


class Library:
    """Each recording below the media root once, with its transcript if there is one."""

    def __init__(self, root: MediaRoot, transcripts: Path | None, ignoring: Path) -> None:
        self.skipped: list[LeftOut] = []
        self._sources: dict[Path, Source] = {}
        for source in find_sources(transcripts, [".cha"]) if transcripts else ():
            try:
                with contextlib.suppress(MediaError):  # nothing to search
                    self._sources[root.find(read_chat(source).place)] = source
            except InputError as error:
                self.skipped.append(failure(recording_id_of(source), error))
        stems: dict[str, Path] = {}
        for path in sorted(root.files, key=lambda p: (p not in self._sources, MEDIA_SUFFIXES.index(p.suffix.lower()))):
            parts = path.relative_to(root.root).with_suffix("").parts
            if not path.is_relative_to(ignoring):
                stems.setdefault("/".join(part for part in parts if part.lower() not in FILLER_FOLDERS), path)
        self._names, self.files = sorted(stems), [stems[name] for name in sorted(stems)]
        self._root, self._numbers = root, {path: number for number, path in enumerate(self.files)}

    def name(self, number: int) -> str:
        source = self._sources.get(self.files[number])
        return recording_id_of(source) if source else self._names[number]

    def transcript(self, number: int) -> Transcript:
        """Without one, the voice is taken to be the recording's child."""
        if source := self._sources.get(self.files[number]):
            return read_chat(source)
        place: Place = place_of(self._names[number], self.files[number].parts[1:-1])
        return Transcript(place, (), {"CHI": Speaker("Target_Child")}, ())

    def number_of(self, recording_id: str) -> int:
        if recording_id in self._names:
            return self._names.index(recording_id)
        path = self._root.find(place_of(recording_id))
        return next(n for n, file in enumerate(self.files) if file.stem == path.stem and _folder(file) == _folder(path))


class Hint(NamedTuple):
    places: list[tuple[int, Span | None]]
    label: str
    problem: str  # why the hint cannot be followed


def read_hints(path: Path, library: Library) -> dict[str, Hint]:
    """By clip, less its extension. A clip may have several rows, one for each candidate."""
    table = read_rows(Source.of(path), _COLUMNS, [["clip"]])
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if {"start_ms", "end_ms"} <= set(table.headings):
        spans = read_spans(str(path), table, [row for _, row in numbered], None)
    hints: dict[str, Hint] = defaultdict(lambda: Hint([], "", ""))
    for (line, row), span in zip(numbered, spans, strict=True):
        clip = clip_key(row["clip"])
        hint = hints[clip]._replace(label=row.get("label", "").strip() or hints[clip].label)
        try:
            if recording := row.get("recording_id", "").strip():
                number = library.number_of(recording)
                if span is None and (index := row.get("utterance_index", "").strip()):
                    lines = library.transcript(number).utterances
                    if not index.isdecimal() or int(index) >= len(lines):
                        raise InputError(f"{recording} has no line {index}. Give its transcript with --transcripts.")
                    span = lines[int(index)].bullet
                usable = span and 0 < span.duration_ms <= 600_000
                hint.places.append(
                    (number, Span(span[0] - _AROUND_MS, span[1] + _AROUND_MS) if span and usable else None)
                )
        except (InputError, MediaError) as error:
            hint = hint._replace(problem=f"{path}, line {line}: {error}")
        hints[clip] = hint
    return dict(hints)


def clip_key(name: str) -> str:
    name = name.strip().replace("\\", "/").lower()
    return name.rpartition(".")[0] if name.endswith(MEDIA_SUFFIXES) else name


def _folder(path: Path) -> Path:
    return path.parent.parent if path.parent.name.lower() in FILLER_FOLDERS else path.parent
