"""What a writer is given, and what it gives. Adding one is a module here and a row in `exporting.WRITERS`."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from childes_aligned.metadata.records import Span, Timing, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.selection import Selection


class TimedTranscript(NamedTuple):
    recording_id: str  # in the release, whose root may have been another than the transcript's
    transcript: Transcript
    timings: Sequence[Timing]  # one for each line
    source: Source
    format: str | None  # of the source; None for a table
    selection: Selection  # with which the source was read
    duration_ms: int | None = None
    media: Path | None = None

    @property
    def media_stem(self) -> str:
        place = self.transcript.place
        return self.media.stem if self.media else place.media or PurePosixPath(place.recording_id).name


class Mark(NamedTuple):
    """A line as it stands on a tier of the written file. A later difference from this is a correction."""

    line: int
    tier: str
    label: str
    span: Span
    is_guess: bool  # the line has no times, and was only given a place


class Copy(NamedTuple):
    content: bytes
    marks: Sequence[Mark] = ()
    shortened: int = 0  # lines that end or start elsewhere than in the release, as the format allows no such overlap
    untimed: int = 0  # lines that have times in the release and none here, as the format allows no such order
