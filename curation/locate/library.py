"""The recordings that can be searched, with their transcripts."""

import contextlib
from pathlib import Path

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.release.faults import failure
from childes_aligned.metadata.children.places import FILLER_FOLDERS, MEDIA_SUFFIXES, place_of
from childes_aligned.metadata.errors import InputError, MediaError
from childes_aligned.metadata.records import TARGET_CHILD, LeftOut, Place, Speaker, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.formats import find_transcripts, read_transcript


class Library:
    """Each recording below the media root once, with its transcript if there is one."""

    def __init__(self, root: MediaRoot, transcripts: Path | None, ignoring: Path) -> None:
        self.skipped: list[LeftOut] = []
        self._sources: dict[Path, Source] = {}
        for source in find_transcripts(transcripts) if transcripts else ():
            try:
                with contextlib.suppress(MediaError):  # nothing to search
                    self._sources[root.find(read_transcript(source).place)] = source
            except InputError as error:
                self.skipped.append(failure(source.recording_id, error))
        stems: dict[str, Path] = {}
        for path in sorted(root.files, key=lambda p: (p not in self._sources, MEDIA_SUFFIXES.index(p.suffix.lower()))):
            parts = path.relative_to(root.root).with_suffix("").parts
            if not path.is_relative_to(ignoring):
                stems.setdefault("/".join(part for part in parts if part.lower() not in FILLER_FOLDERS), path)
        self._names = sorted(stems)
        self.files = [stems[name] for name in self._names]
        self._root = root
        self._numbers = {path: number for number, path in enumerate(self.files)}

    def name(self, number: int) -> str:
        source = self._sources.get(self.files[number])
        return source.recording_id if source else self._names[number]

    def transcript(self, number: int) -> Transcript:
        """Without one, the voice is taken to be the recording's child."""
        if source := self._sources.get(self.files[number]):
            return read_transcript(source)
        place: Place = place_of(self._names[number], self._root.root.parts[1:])
        return Transcript(place, (), {"CHI": Speaker(TARGET_CHILD)}, ())

    def number_of(self, recording_id: str) -> int:
        if recording_id in self._names:
            return self._names.index(recording_id)
        path = self._root.find(place_of(recording_id))
        return next(n for n, file in enumerate(self.files) if file.stem == path.stem and _folder(file) == _folder(path))


def _folder(path: Path) -> Path:
    return path.parent.parent if path.parent.name.lower() in FILLER_FOLDERS else path.parent
