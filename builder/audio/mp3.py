"""Decoding an mp3. With its packets indexed, a clip costs only the packets that it needs."""

import math
from pathlib import Path

import av
import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.decoder import Decoder, Section, damaged
from childes_aligned.builder.audio.mp3_index import Mp3Index, Run

_RESERVOIR_BYTES = 511  # how far back a frame's data can start
_OVERLAP_PACKETS = 2  # the filter bank's memory


class Mp3Decoder(Decoder):
    def __init__(self, path: Path, index: Mp3Index) -> None:
        self.path = path
        self.cut_short = index.cut_short
        self.sections = tuple(Section(run.rate, run.kept_samples) for run in index.runs)
        self._packets = index.packets
        self._runs = index.runs

    def read(self, section: int, first: int, last: int) -> Floats:
        run = self._runs[section]
        frame, wanted = run.packet_samples, min(last, self.sections[section].frames) - first
        if wanted <= 0:
            return np.zeros((1, 0), np.float32)
        last = first + wanted
        for a, b in run.trims:  # from positions among the kept samples to positions among the decoded ones
            if first >= a:
                first += b - a
            if last > a:
                last += b - a
        needed = first // frame
        stop = math.ceil(last / frame)
        start = self._pre_roll(run, needed)
        codec = av.CodecContext.create("mp3float", "r")
        assert isinstance(codec, av.AudioCodecContext)
        if section and not start:  # the filter bank still rings with the end of the last run
            last_run = self._runs[section - 1]
            self._decode(codec, last_run, self._pre_roll(last_run, last_run.packet_count), last_run.packet_count)
        samples = self._decode(codec, run, start, stop)
        if samples is None or samples.shape[1] != (stop - start) * frame:
            before = sum(1000 * s.frames / s.rate for s in self.sections[:section])
            raise damaged(self.path, before + 1000 * first / run.rate, "a frame does not decode")
        samples = samples[:, first - start * frame : last - start * frame]
        for a, b in reversed(run.trims):
            if first < a < last:
                samples = np.delete(samples, slice(a - first, b - first), axis=1)
        return samples

    def close(self) -> None:
        """No file is held between reads."""

    def _pre_roll(self, run: Run, needed: int) -> int:
        """The packet from which decoding must start, for the packet `needed` to come out as in a full decode."""
        start, data = max(0, needed - _OVERLAP_PACKETS), 0
        while start and data < _RESERVOIR_BYTES:
            start -= 1
            a, b = self._packets[run.first_packet + start].tolist()
            data += max(1, b - a - run.overhead_bytes)
        return start

    def _decode(self, codec: av.AudioCodecContext, run: Run, start: int, stop: int) -> Floats | None:
        packets = self._packets[run.first_packet + start : run.first_packet + stop]
        base = int(packets[0, 0])
        with self.path.open("rb", buffering=0) as file:
            file.seek(base)
            data = file.read(int(packets[-1, 1]) - base)
        if (packets[1:, 0] != packets[:-1, 1]).any():
            data = b"".join(data[a - base : b - base] for a, b in packets.tolist())
        packet = av.Packet(len(data))  # FFmpeg's own buffer, with the padding that its readers need
        packet.update(data)
        queue = av.AudioFifo()
        try:
            frames = codec.decode(packet)
            for frame in frames[:1]:
                frame.sample_rate = run.rate  # after a change, FFmpeg labels one frame with the old rate
            for frame in frames:
                queue.write(frame)
        except (av.FFmpegError, ValueError):
            return None
        whole = queue.read()
        return None if whole is None else np.asarray(whole.to_ndarray(), np.float32)
