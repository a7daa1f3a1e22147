"""A media file as 16 kHz mono. A span of it equals a full decode, resampled whole and sliced."""

import functools
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Self

import av
import numpy as np
import soxr

from childes_aligned.builder.audio.arrays import Floats, Samples, to_int16
from childes_aligned.builder.audio.clip_prints import ClipPrints
from childes_aligned.builder.audio.decoder import Decoder, open_container
from childes_aligned.builder.audio.mp3 import Mp3Decoder
from childes_aligned.builder.audio.mp3_index import cached_index, make_index
from childes_aligned.builder.audio.pcm import PcmDecoder
from childes_aligned.builder.audio.sequential import SequentialDecoder
from childes_aligned.metadata.errors import MediaError, clock
from childes_aligned.metadata.records import MAX_RECORDING_MS, SAMPLE_RATE, SAMPLES_PER_MS, Span
from childes_aligned.metadata.statuses import MediaStatus

MAX_OVERRUN_MS = 600  # a padded clip may reach this far past the end, and is filled with silence there
_RESAMPLER_REACH = 320  # samples at the lower of the two rates
_PCM_SIGNATURES = (b"RIFF", b"RF64", b"riff", b"fLaC", b"FORM", b"caff", b".snd", b"NIST")
_MP3_IN_WAV = b"\x55\0"
_CANCELLED = 0.03  # the share of a channel's energy below which a stereo mix has cancelled itself


class Recording:
    """An open media file. `offset_ms` is how much later this copy has each sound than the times asked for."""

    def __init__(self, path: Path, offset_ms: float = 0, clip_prints: bytes = b"") -> None:
        _reuse_freed_memory()
        self.path = path
        self.offset_ms = offset_ms
        self._prints = ClipPrints(clip_prints)
        self._decoder = _open(path)
        self.cut_short = self._decoder.cut_short
        self.seeks_exactly = self._decoder.seeks_exactly
        seconds = np.cumsum([0, *(section.frames / section.rate for section in self._decoder.sections)])
        self.duration_ms = int(round(seconds[-1] * SAMPLE_RATE) // SAMPLES_PER_MS)
        if self.duration_ms > MAX_RECORDING_MS:
            raise MediaError(f"{path} is over the limit of {MAX_RECORDING_MS // 3_600_000} hours. Split it.")
        self._edges: list[int] = np.round(seconds * SAMPLE_RATE).astype(int).tolist()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._decoder.close()

    def require_reach(self, span: Span) -> None:
        if span.end_ms + self.offset_ms > self.duration_ms + MAX_OVERRUN_MS:
            raise MediaError(
                f"{self.path} is truncated: it ends at {clock(self.duration_ms)}, and a clip ends at "
                f"{clock(span.end_ms)}. Download it again.",
                MediaStatus.TRUNCATED,
            )

    def clip(self, span: Span) -> Samples:
        """The samples of a clip. One that the file does not hold is an error, never silence."""
        self.require_reach(span)
        floats = self.read(span)
        samples = to_int16(floats)
        mismatch = self._prints.mismatch(span, floats)
        if mismatch == MediaStatus.BLANK or not samples.any():
            raise blank(self.path, span)
        if mismatch:
            raise another_edit(self.path, f"it sounds different at {clock(span.start_ms)}")
        return samples

    def read(self, span: Span, *, exact: bool = True) -> Floats:
        """A span as floats, with silence outside the file. Exact reads are fastest in order of their start."""
        first = span.start_ms * SAMPLES_PER_MS + round(self.offset_ms * SAMPLES_PER_MS)
        samples = np.zeros(span.duration_ms * SAMPLES_PER_MS, np.float32)
        for section, (start, end) in enumerate(pairwise(self._edges)):
            a = max(first, start)
            b = min(first + len(samples), end)
            if a < b:
                try:
                    part = self._resampled(section, a - start, b - start, exact)
                except OSError as error:
                    raise MediaError(f"{self.path} cannot be read at {clock(span.start_ms)}: {error}") from error
                samples[a - first : a - first + len(part)] = part
        return samples

    def blocks(self, block_ms: int = 60_000) -> Iterator[Floats]:
        """The whole recording, a block at a time."""
        for start in range(0, self.duration_ms, block_ms):
            yield self.read(Span(start, min(start + block_ms, self.duration_ms)))

    def _resampled(self, section: int, first: int, last: int, exact: bool) -> Floats:
        rate = self._decoder.sections[section].rate
        read = self._decoder.read if exact else self._decoder.glance
        if rate == SAMPLE_RATE:
            return _mono(read(section, first, last))
        # Start where the two sample grids meet, beyond the reach of the resampler's filter.
        common = math.gcd(rate, SAMPLE_RATE)
        step_in = rate // common
        step_out = SAMPLE_RATE // common
        margin = _RESAMPLER_REACH * SAMPLE_RATE // min(rate, SAMPLE_RATE)
        start = max(0, (first - margin) // step_out)
        stop = math.ceil((last + margin) / step_out)
        mono = _mono(read(section, start * step_in, stop * step_in))
        resampled: Floats = soxr.resample(mono, rate, SAMPLE_RATE, "VHQ")
        return resampled[first - start * step_out : last - start * step_out]


@functools.cache
def _reuse_freed_memory() -> None:
    """Once glibc has freed one large array, it keeps smaller ones for reuse. Fresh pages cost a clip a fifth more."""
    np.empty(16 << 20, np.uint8)


def another_edit(path: Path | None, problem: str) -> MediaError:
    return MediaError(
        f"{path} is not the edit that the release was timed on: {problem}. Get that edit, or curate this one.",
        MediaStatus.ANOTHER_EDIT,
    )


def blank(path: Path | None, span: Span) -> MediaError:
    return MediaError(
        f"{path} is blank from {clock(span.start_ms)} to {clock(span.end_ms)}, where a clip should be. "
        "That stretch may have been erased for privacy.",
        MediaStatus.BLANK,
    )


def _mono(channels: Floats) -> Floats:
    first: Floats = channels[0]
    if len(channels) == 1:
        return first
    mix: Floats = sum(channels[1:], first) * np.float32(1 / len(channels))
    # Channels wired in opposite phase average to silence.
    return first if np.einsum("i,i", mix, mix) < _CANCELLED * np.einsum("i,i", first, first) / len(channels) else mix


def refuse_stub(path: Path) -> bytes:
    """The first bytes of a file, unless they show that it is not media at all."""
    try:
        with path.open("rb") as file:
            head = file.read(512)
    except OSError as error:
        raise MediaError(f"{path} cannot be opened: {error.strerror}.", MediaStatus.MISSING) from error
    if not head:
        raise MediaError(f"{path} is empty. Download it again.", MediaStatus.TRUNCATED)
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise MediaError(
            f"{path} is an HTML page, not audio. Log in to TalkBank and download it again.", MediaStatus.HTML_STUB
        )
    return head


def _open(path: Path) -> Decoder:
    """By content, since extensions lie."""
    head = refuse_stub(path)
    try:
        if head.startswith(_PCM_SIGNATURES) and head[20:22] != _MP3_IN_WAV:
            if decoder := PcmDecoder.if_seekable(path):
                return decoder
        elif index := cached_index(path):
            return Mp3Decoder(path, index)
        with open_container(path) as container:
            if not container.streams.audio:
                raise MediaError(f"{path} has no audio track. Download it again.", MediaStatus.NO_AUDIO)
            codec = container.streams.audio[0].codec_context
            if codec is None:
                raise MediaError(f"{path}: its audio track is in an unknown codec. Convert it to wav.")
            if container.format.name == "mp3" and codec.name == "mp3float":
                return Mp3Decoder(path, make_index(path, container))
            return SequentialDecoder(path, container)
    except av.FFmpegError as error:
        if head[4:8] == b"ftyp":
            problem = f"{path} is truncated: it has no index ({error.strerror}). Download it again."
            raise MediaError(problem, MediaStatus.TRUNCATED) from error
        raise MediaError(f"{path} is not readable audio ({error.strerror}). Download it again.") from error
