"""The unit of work: all the clips of one recording, cut in one pass into one file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import soxr

from ..metadata.errors import UsageError
from ..metadata.files import atomic, digest
from ..metadata.records import SAMPLE_RATE, Span
from .audio import flac
from .audio.decoder import Samples
from .audio.recording import Recording, to_int16
from .checking import Media, jobs_for, longest_first
from .pool import Jobs, run_each


def check_rate(rate: int) -> None:
    if not 1000 <= rate <= 192_000:
        raise UsageError(f"The sampling rate must be from 1,000 to 192,000 Hz, not {rate}.")


def cut(recording: Recording, span: Span, rate: int) -> Samples:
    samples = recording.clip(span)
    if rate == SAMPLE_RATE:
        return samples
    return to_int16(soxr.resample(samples / np.float32(32768), SAMPLE_RATE, rate, "VHQ"))


@dataclass(frozen=True)
class Part:
    """Encoded clips end to end, followed by their offsets."""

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
                offsets.append(
                    offsets[-1] + file.write(flac.encode(cut(recording, span, self.rate), self.rate, self.container))
                )
            file.write(np.array(offsets, "<i8").tobytes())

    def read(self, folder: Path, spans: Iterable[Span]) -> Iterator[bytes]:
        with (folder / self.name).open("rb", buffering=0) as file:
            file.seek(-8 * (len(self.spans) + 1), 2)
            offsets = np.frombuffer(file.read(), "<i8")
            for span in spans:
                start, end = offsets[self._numbers[span] :][:2].tolist()
                file.seek(start)
                yield file.read(end - start)

    @cached_property
    def _numbers(self) -> dict[Span, int]:
        return {span: number for number, span in enumerate(self.spans)}


def plan_parts(
    media: Sequence[Media], spans: Mapping[str, Sequence[Span]], rate: int, container: str = "FLAC"
) -> dict[str, Part]:
    check_rate(rate)
    usable = longest_first([item for item in media if item.usable and item.recording_id in spans])
    return {item.recording_id: Part(item, tuple(spans[item.recording_id]), rate, container) for item in usable}


def write_parts(parts: Iterable[Part], folder: Path, jobs: Jobs) -> list[Media]:
    """Cut the parts that are not there yet. Returns the media of all, marked where cutting failed."""
    parts = list(parts)
    media = {part.media.recording_id: part.media for part in parts}
    pending = [part for part in parts if not (folder / part.name).exists()]
    jobs = jobs_for([part.media for part in pending], jobs)
    for part, error in run_each(partial(Part.write, folder=folder), pending, jobs=jobs, label="Cutting clips"):
        if error is not None:
            media[part.media.recording_id] = part.media.failed(error)
    return list(media.values())
