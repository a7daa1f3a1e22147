"""The unit of work: all the clips of one recording, cut in one pass into one file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio import flac
from childes_aligned.builder.audio.arrays import Floats, at_rate, check_rate, to_floats, to_int16
from childes_aligned.builder.audio.recording import Recording, blank
from childes_aligned.builder.media.checking import Media, longest_first, workload_of
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.errors import MediaError
from childes_aligned.metadata.records import SAMPLE_RATE, Span
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import atomic


class BlankClip(NamedTuple):
    """A clip whose stretch of the recording is digital silence."""

    recording_id: str
    span: Span
    detail: str


def cut(recording: Recording, span: Span, rate: int) -> Floats:
    return at_rate(to_floats(recording.clip(span)), SAMPLE_RATE, rate)


@dataclass(frozen=True)
class Part:
    """Encoded clips end to end, followed by their offsets. A blank clip takes no bytes."""

    media: Media
    spans: tuple[Span, ...]
    rate: int = SAMPLE_RATE
    container: str = "FLAC"

    @cached_property
    def name(self) -> str:
        spans = np.array(self.spans, np.int64).tobytes()
        return digest(self.media.recording_id, self.media.state, spans, self.rate, self.container)

    def write(self, folder: Path) -> None:
        offsets = [0]
        with self.media.open() as recording, atomic(folder / self.name) as temporary, temporary.open("wb") as file:
            for span in self.spans:
                offsets.append(offsets[-1] + file.write(self._encoded(recording, span)))
            file.write(np.array(offsets, "<i8").tobytes())

    def read(self, folder: Path, spans: Iterable[Span]) -> Iterator[bytes]:
        with (folder / self.name).open("rb", buffering=0) as file:
            offsets = self._offsets(file)
            for span in spans:
                start, end = offsets[self._numbers[span] :][:2].tolist()
                if start == end:
                    raise blank(self.media.path, span)
                file.seek(start)
                yield file.read(end - start)

    def blank_clips(self, folder: Path) -> list[BlankClip]:
        with (folder / self.name).open("rb", buffering=0) as file:
            empty = np.flatnonzero(np.diff(self._offsets(file)) == 0)
        spans = [self.spans[number] for number in empty]
        return [BlankClip(self.media.recording_id, span, str(blank(self.media.path, span))) for span in spans]

    def _encoded(self, recording: Recording, span: Span) -> bytes:
        try:
            samples = recording.clip(span)
        except MediaError as error:
            if error.status == MediaStatus.BLANK:
                return b""
            raise
        if self.rate != SAMPLE_RATE:
            samples = to_int16(at_rate(to_floats(samples), SAMPLE_RATE, self.rate))
        return flac.encode(samples, self.rate, self.container)

    def _offsets(self, file: BinaryIO) -> NDArray[np.int64]:
        file.seek(-8 * (len(self.spans) + 1), os.SEEK_END)
        return np.frombuffer(file.read(), "<i8")

    @cached_property
    def _numbers(self) -> dict[Span, int]:
        return {span: number for number, span in enumerate(self.spans)}


def plan_parts(
    media: Sequence[Media], spans: Mapping[str, Sequence[Span]], rate: int, container: str = "FLAC"
) -> dict[str, Part]:
    check_rate(rate)
    usable = longest_first([item for item in media if item.usable and item.recording_id in spans])
    return {item.recording_id: Part(item, tuple(spans[item.recording_id]), rate, container) for item in usable}


class CutReport(NamedTuple):
    """What only cutting can show: each recording's media, marked if it failed, and the clips that have no sound."""

    media: list[Media]
    blank: list[BlankClip]


def write_parts(parts: Iterable[Part], folder: Path, workers: Workers) -> CutReport:
    """Cut the parts that are not in the folder yet."""
    parts = list(parts)
    media = {part.media.recording_id: part.media for part in parts}
    pending = [part for part in parts if not (folder / part.name).exists()]
    workload = workload_of(part.media for part in pending)
    for part, error in run_each(partial(Part.write, folder=folder), pending, workers, workload, label="Cutting clips"):
        if error is not None:
            media[part.media.recording_id] = part.media.failed(error)
    written = [part for part in parts if media[part.media.recording_id].usable]
    return CutReport(list(media.values()), [clip for part in written for clip in part.blank_clips(folder)])
