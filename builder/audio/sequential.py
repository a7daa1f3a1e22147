"""AAC, and whatever else keeps state from frame to frame: only a decode from the start is repeatable."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.decoder import Decoder, Section, damaged, open_container
from childes_aligned.metadata.errors import MediaError, clock
from childes_aligned.metadata.statuses import MediaStatus

_Frames = Iterator[tuple[int, av.AudioFrame]]


class SequentialDecoder(Decoder):
    """Reads in rising order share one pass over the file. Frames are placed by their timestamps."""

    seeks_exactly = False

    def __init__(self, path: Path, container: InputContainer) -> None:
        self.path = path
        stream = container.streams.audio[0]
        self._rate = stream.codec_context.sample_rate
        if not self._rate or not stream.time_base:
            raise MediaError(f"{path}: its audio track cannot be decoded. Download it again.")
        self._ticks = float(stream.time_base * self._rate)
        # In these containers the timestamps start anywhere, and a player counts from the first.
        counts_from_start = container.format.name in ("mpeg", "mpegts", "asf", "flv")
        self._origin = round((container.start_time or 0) * self._rate / av.time_base) if counts_from_start else 0
        entries = stream.index_entries
        size = path.stat().st_size
        self.cut_short = len(entries) > 0 and entries[len(entries) - 1].pos + entries[len(entries) - 1].size > size
        if "mov" in container.format.name and stream.duration and not self.cut_short:
            end = (stream.start_time or 0) + stream.duration
        else:
            end = max((p.pts + (p.duration or 0) for p in container.demux(stream) if p.pts is not None), default=0)
        self.sections = (Section(self._rate, max(0, round(end * self._ticks) - self._origin)),)
        # How far before a glance the decoder starts. Only an mp4's index gives the very frame that is asked for.
        self._lead_in = 4096 if "mov" in container.format.name else self._rate
        self._open: dict[str, InputContainer] = {}
        self._pass: _Frames | None = None
        self._held: deque[tuple[int, av.AudioFrame]] = deque()
        self._position = 0

    def read(self, section: int, first: int, last: int) -> Floats:
        if self._pass is None or first < self._position:
            self._release("pass")
            self._pass, self._held = self._frames(self._container("pass")), deque()
        self._position = first
        try:
            return self._collect(self._pass, self._held, first, last)
        except MediaError:
            self._pass = None
            raise

    def glance(self, section: int, first: int, last: int) -> Floats:
        container = self._container("glance")
        try:
            container.seek(
                int((self._origin + max(0, first - self._lead_in)) / self._ticks), stream=container.streams.audio[0]
            )
        except av.FFmpegError as error:
            raise damaged(self.path, 1000 * first / self._rate, error.strerror) from error
        return self._collect(self._frames(container, has_sought=True), deque(), first, last)

    def close(self) -> None:
        self._pass = None
        for name in list(self._open):
            self._release(name)

    def _container(self, name: str) -> InputContainer:
        if name not in self._open:
            self._open[name] = container = open_container(self.path)
            for stream in container.streams:
                if stream.index != container.streams.audio[0].index:
                    stream.discard = Discard.all  # the picture is most of the file
        return self._open[name]

    def _release(self, name: str) -> None:
        if name in self._open:
            self._open.pop(name).close()

    def _frames(self, container: InputContainer, has_sought: bool = False) -> _Frames:
        expected = None
        try:
            for frame in _decoded(container, has_sought):
                samples, pts = frame.samples, frame.pts
                at = (expected or 0) if pts is None else round(pts * self._ticks) - self._origin
                if expected is not None and 2 * abs(at - expected) < samples:
                    at = expected  # timestamps jitter; a real gap is a whole frame at least
                expected = at + samples
                yield at, frame
        except av.FFmpegError as error:
            raise damaged(self.path, 1000 * (expected or 0) / self._rate, error.strerror) from error

    def _collect(self, frames: _Frames, held: deque[tuple[int, av.AudioFrame]], first: int, last: int) -> Floats:
        # Some versions of FFmpeg give the encoder's padding after the declared end, and others remove it.
        last = min(last, self.sections[0].frames)
        while held and held[0][0] + held[0][1].samples <= first:
            held.popleft()
        reached = held[-1][0] + held[-1][1].samples if held else 0
        if reached < last:
            for at, frame in frames:
                reached = at + frame.samples
                if reached > first:
                    held.append((at, frame))
                    if reached >= last:
                        break
        if reached < last - self._rate // 10:
            place = clock(1000 * (reached or first) / self._rate)
            raise MediaError(
                f"{self.path} is truncated: its audio stops at {place}. Download it again.", MediaStatus.TRUNCATED
            )
        channels = held[0][1].layout.nb_channels if held else 1
        samples = np.zeros((channels, max(0, min(last, reached) - first)), np.float32)
        for at, frame in held:
            if frame.sample_rate != self._rate:
                raise damaged(self.path, 1000 * at / self._rate, "the sample rate changes")
            a, b = max(at, first), min(at + frame.samples, last)
            if a < b:
                block = _floats(frame)[:, a - at : b - at]
                samples[:, a - first : b - first] = block if len(block) == channels else block.mean(axis=0)
        return samples


def _decoded(container: InputContainer, has_sought: bool) -> Iterator[av.AudioFrame]:
    """After a seek, the first packet may be the tail of one that began earlier."""
    for number, packet in enumerate(container.demux(container.streams.audio[0])):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            if has_sought and number == 0:
                continue
            raise
        yield from frames


def _floats(frame: av.AudioFrame) -> Floats:
    if frame.format.name != "fltp":
        frame = av.AudioResampler("fltp").resample(frame)[0]
    count = frame.samples
    return np.array([np.frombuffer(memoryview(plane), np.float32, count) for plane in frame.planes])
