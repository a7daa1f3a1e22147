"""mp3: one pass lists the packets, and then a clip costs only the packets that it needs."""

import contextlib
import json
import struct
from array import array
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.decoder import Decoder, Section, damaged
from childes_aligned.metadata.errors import MediaError
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.files import atomic, write_text
from childes_aligned.metadata.storage.paths import cache_folder
from childes_aligned.metadata.version import __version__

_RESERVOIR_BYTES = 511  # how far back a frame's data can start
_OVERLAP_PACKETS = 2  # the filter bank's memory
_MIN_CACHED_PACKETS = 2000  # a shorter file is indexed as fast as its index is read
_EDGE_SECONDS = 2
_RATES = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}

Packets = NDArray[np.int64]  # a row for each packet: its first byte and the byte after its last


class Mp3Decoder(Decoder):
    def __init__(self, path: Path, packets: Packets, layout: dict[str, Any]) -> None:
        self.path = path
        self.cut_short = layout["cut_short"]
        self._packets = packets
        self._runs = layout["runs"]
        self.sections = tuple(
            Section(run["rate"], run["count"] * run["frame"] - sum(b - a for a, b in run["trims"]))
            for run in self._runs
        )

    @classmethod
    def from_cache(cls, path: Path) -> "Mp3Decoder | None":
        stem = _cache_stem(path)
        try:
            layout = json.loads(stem.with_suffix(".json").read_text(encoding="utf-8"))
            return cls(path, np.load(stem.with_suffix(".npy"), mmap_mode="r"), layout)
        except (OSError, ValueError, EOFError):
            return None

    @classmethod
    def from_container(cls, path: Path, container: InputContainer) -> "Mp3Decoder":
        stem = _cache_stem(path)
        packets, layout = _index(path, container)
        if len(packets) >= _MIN_CACHED_PACKETS:
            with contextlib.suppress(OSError):  # a full or read-only cache only costs time
                with atomic(stem.with_suffix(".npy")) as temporary, temporary.open("wb") as file:
                    np.save(file, packets)
                write_text(stem.with_suffix(".json"), json.dumps(layout))
        return cls(path, packets, layout)

    def read(self, section: int, first: int, last: int) -> Floats:
        run = self._runs[section]
        frame, wanted = run["frame"], min(last, self.sections[section].frames) - first
        if wanted <= 0:
            return np.zeros((1, 0), np.float32)
        last = first + wanted
        for a, b in run["trims"]:  # from kept samples to decoded ones
            first += (b - a) * (first >= a)
            last += (b - a) * (last > a)
        needed, stop = first // frame, -(-last // frame)
        start = self._pre_roll(run, needed)
        codec = av.CodecContext.create("mp3float", "r")
        assert isinstance(codec, av.AudioCodecContext)
        if section and not start:  # the filter bank still rings with the end of the last run
            last_run = self._runs[section - 1]
            self._decode(codec, last_run, self._pre_roll(last_run, last_run["count"]), last_run["count"])
        samples = self._decode(codec, run, start, stop)
        if samples is None or samples.shape[1] != (stop - start) * frame:
            before = sum(1000 * s.frames / s.rate for s in self.sections[:section])
            raise damaged(self.path, before + 1000 * first / run["rate"], "a frame does not decode")
        samples = samples[:, first - start * frame : last - start * frame]
        for a, b in reversed(run["trims"]):
            if first < a < last:
                samples = np.delete(samples, slice(a - first, b - first), axis=1)
        return samples

    def close(self) -> None:
        """No file is held between reads."""

    def _pre_roll(self, run: dict[str, Any], needed: int) -> int:
        start, data = max(0, needed - _OVERLAP_PACKETS), 0
        while start and data < _RESERVOIR_BYTES:
            start -= 1
            a, b = self._packets[run["first"] + start].tolist()
            data += max(1, b - a - run["overhead"])
        return start

    def _decode(self, codec: av.AudioCodecContext, run: dict[str, Any], start: int, stop: int) -> Floats | None:
        packets = self._packets[run["first"] + start : run["first"] + stop]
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
                frame.sample_rate = run["rate"]  # after a change, FFmpeg labels one frame with the old rate
            for frame in frames:
                queue.write(frame)
        except (av.FFmpegError, ValueError):
            return None
        whole = queue.read()
        return None if whole is None else np.asarray(whole.to_ndarray(), np.float32)


def _cache_stem(path: Path) -> Path:
    return cache_folder("mp3-index") / digest(__version__, file_state(path))


def _index(path: Path, container: InputContainer) -> tuple[Packets, dict[str, Any]]:
    stream = container.streams.audio[0]
    starts, sizes, headers = array("q"), array("i"), array("I")
    skips: dict[int, tuple[int, int]] = {}
    header_of = struct.Struct(">I").unpack_from
    # Only the packets at the declared ends can carry encoder delay or padding, and asking each is slow.
    slack = int(_EDGE_SECONDS / (stream.time_base or 1))
    end = stream.duration or 0
    for packet in container.demux(stream):
        if (size := packet.size) < 4:
            continue
        pts = packet.pts or 0
        if (pts < slack or -slack < pts - end < slack) and packet.has_sidedata("skip_samples"):
            skips[len(starts)] = struct.unpack_from("<II", bytes(packet.get_sidedata("skip_samples")))
        starts.append(packet.pos or 0)
        sizes.append(size)
        headers.append(header_of(packet)[0])
    start, header = np.frombuffer(starts, np.int64), np.frombuffer(headers, np.uint32)
    good = (header & 0xFFE60000 == 0xFFE20000) & (header >> 19 & 3 != 1) & (header >> 10 & 3 != 3)
    kept = np.flatnonzero(_without_junk(path, start, header, good))
    if not len(kept):
        raise MediaError(f"{path} holds no mp3 audio. Download it again.")
    header = header[kept]
    kind = header & 0x00180C00 | (header >> 6 & 3 == 3)  # version, rate and whether it is mono
    edges = [0, *(np.flatnonzero(np.diff(kind)) + 1).tolist(), len(kept)]
    at = {int(np.searchsorted(kept, number)): skip for number, skip in skips.items()}
    runs = [_run(int(header[a]), a, b, at) for a, b in pairwise(edges)]
    seconds = sum(run["count"] * run["frame"] / run["rate"] for run in runs)
    # Without a Xing header, which also gives the start time, the declared length is only an estimate.
    declared = (
        float(stream.duration * stream.time_base) if stream.start_time and stream.duration and stream.time_base else 0
    )
    packets = np.empty((len(kept), 2), np.int64)
    packets[:, 0] = start[kept]
    packets[:, 1] = packets[:, 0] + np.frombuffer(sizes, np.int32)[kept]
    return packets, {"runs": runs, "cut_short": declared > seconds + 1}


def _without_junk(
    path: Path, start: NDArray[np.int64], header: NDArray[np.uint32], good: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Tags between joined files and junk at either end are harmless. Anything else has taken the place of audio."""
    tag_end = 0
    for number in np.flatnonzero(~good).tolist():
        if start[number] < tag_end or not good[:number].any():
            continue
        with path.open("rb") as file:
            file.seek(start[number])
            head = file.read(138)
        if head.startswith((b"TAG", b"ID3", b"APETAGEX")):
            if (at := head.find(b"ID3")) in (0, 128):  # a picture in the tag can look like frames
                size = sum(byte << shift for byte, shift in zip(head[at + 6 : at + 10], (21, 14, 7, 0), strict=False))
                tag_end = start[number] + at + 10 + size
                good[number : np.searchsorted(start, tag_end)] = False
        elif good[number:].sum() < 10:
            good[number:] = False
            break
        else:
            run = _run(int(header[good][0]), 0, 0, {})
            raise damaged(
                path, 1000 * good[:number].sum() * run["frame"] / run["rate"], "bytes that are not mp3 frames"
            )
    return good


def _run(header: int, first: int, stop: int, skips: dict[int, tuple[int, int]]) -> dict[str, Any]:
    """Packets of one rate and channel count. `trims` are the decoded samples that are encoder delay or padding."""
    version, mono = header >> 19 & 3, header >> 6 & 3 == 3
    frame = 1152 if version == 3 else 576
    trims = []
    for number, (lead, tail) in sorted(skips.items()):
        if first <= number < stop:
            at = (number - first) * frame
            trims += [(at, at + lead)] * (lead > 0) + [(at + frame - min(tail, frame), at + frame)] * (tail > 0)
    side_info = (17 if mono else 32) if version == 3 else (9 if mono else 17)
    return {
        "first": first,
        "count": stop - first,
        "rate": _RATES[version][header >> 10 & 3],
        "frame": frame,
        "overhead": 6 + side_info,
        "trims": trims,
    }
