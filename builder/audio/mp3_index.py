"""Listing the packets of an mp3 in one pass. The list of a long file is cached."""

import contextlib
import json
import struct
from array import array
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from childes_aligned.builder.audio.decoder import damaged
from childes_aligned.metadata.errors import MediaError
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.files import atomic, write_text
from childes_aligned.metadata.storage.paths import cache_folder
from childes_aligned.metadata.version import __version__

_MIN_CACHED_PACKETS = 2000  # a shorter file is indexed as fast as its index is read
_EDGE_SECONDS = 2
_MOST_TRAILING_PACKETS = 10  # fewer packets than this after junk are part of the junk

# The fields of a packet's four-byte header.
_SYNC_AND_LAYER_MASK = 0xFFE60000
_SYNC_AND_LAYER_3 = 0xFFE20000
_VERSION_SHIFT = 19
_RATE_SHIFT = 10
_CHANNEL_MODE_SHIFT = 6
_VERSION_AND_RATE_MASK = 3 << _VERSION_SHIFT | 3 << _RATE_SHIFT
_MPEG_1 = 3
_RESERVED_VERSION = 1
_RESERVED_RATE = 3
_MONO = 3
_RATES_BY_VERSION = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
_HEADER_AND_CRC_BYTES = 6

_ID3V1_BYTES = 128
_ID3V2_HEADER_BYTES = 10


class Run(NamedTuple):
    """Consecutive packets with one sample rate and one number of channels."""

    first_packet: int
    packet_count: int
    rate: int
    packet_samples: int
    overhead_bytes: int  # of each packet, which are not audio data
    trims: Sequence[tuple[int, int]]  # the ranges of decoded samples that are the encoder's delay or padding

    @property
    def kept_samples(self) -> int:
        return self.packet_count * self.packet_samples - sum(end - start for start, end in self.trims)


class Mp3Index(NamedTuple):
    packets: NDArray[np.int64]  # a row for each packet: its first byte and the byte after its last
    runs: Sequence[Run]
    cut_short: bool  # the header promises more audio than the file holds


def cached_index(path: Path) -> Mp3Index | None:
    stem = _cache_stem(path)
    try:
        runs, cut_short = json.loads(stem.with_suffix(".json").read_text(encoding="utf-8"))
        return Mp3Index(np.load(stem.with_suffix(".npy"), mmap_mode="r"), [Run(*run) for run in runs], cut_short)
    except (OSError, ValueError, EOFError):
        return None


def make_index(path: Path, container: InputContainer) -> Mp3Index:
    stem = _cache_stem(path)
    index = _scan(path, container)
    if len(index.packets) >= _MIN_CACHED_PACKETS:
        with contextlib.suppress(OSError):  # a full or read-only cache only costs time
            with atomic(stem.with_suffix(".npy")) as temporary, temporary.open("wb") as file:
                np.save(file, index.packets)
            write_text(stem.with_suffix(".json"), json.dumps([index.runs, index.cut_short]))
    return index


def _cache_stem(path: Path) -> Path:
    return cache_folder("mp3-packets") / digest(__version__, file_state(path))


class _Demuxed(NamedTuple):
    starts: NDArray[np.int64]
    sizes: NDArray[np.int32]
    headers: NDArray[np.uint32]
    skips: dict[int, tuple[int, int]]  # by packet: how many samples to drop from its start, and from its end


def _demux(container: InputContainer) -> _Demuxed:
    stream = container.streams.audio[0]
    starts = array("q")
    sizes = array("i")
    headers = array("I")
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
    return _Demuxed(
        np.frombuffer(starts, np.int64), np.frombuffer(sizes, np.int32), np.frombuffer(headers, np.uint32), skips
    )


def _scan(path: Path, container: InputContainer) -> Mp3Index:
    demuxed = _demux(container)
    kept = np.flatnonzero(_audio_packets(path, demuxed))
    if not len(kept):
        raise MediaError(f"{path} holds no mp3 audio. Download it again.")
    headers = demuxed.headers[kept]
    is_mono = headers >> _CHANNEL_MODE_SHIFT & 3 == _MONO
    kinds = headers & _VERSION_AND_RATE_MASK | is_mono
    edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kept)]
    skips = {int(np.searchsorted(kept, number)): skip for number, skip in demuxed.skips.items()}
    runs = [_run(int(headers[first]), first, stop, skips) for first, stop in pairwise(edges)]
    starts = demuxed.starts[kept]
    packets = np.column_stack([starts, starts + demuxed.sizes[kept]])

    stream = container.streams.audio[0]
    held_s = sum(run.packet_count * run.packet_samples / run.rate for run in runs)
    # Without a Xing header, which also gives the start time, the declared length is only an estimate.
    if stream.start_time and stream.duration and stream.time_base:
        return Mp3Index(packets, runs, cut_short=float(stream.duration * stream.time_base) > held_s + 1)
    return Mp3Index(packets, runs, cut_short=False)


def _audio_packets(path: Path, demuxed: _Demuxed) -> NDArray[np.bool_]:
    """Tags between joined files and junk at either end are harmless. Anything else has taken the place of audio."""
    starts = demuxed.starts
    headers = demuxed.headers
    is_audio: NDArray[np.bool_] = (
        (headers & _SYNC_AND_LAYER_MASK == _SYNC_AND_LAYER_3)
        & (headers >> _VERSION_SHIFT & 3 != _RESERVED_VERSION)
        & (headers >> _RATE_SHIFT & 3 != _RESERVED_RATE)
    )
    tag_end = 0
    for number in np.flatnonzero(~is_audio).tolist():
        if starts[number] < tag_end or not is_audio[:number].any():
            continue
        with path.open("rb") as file:
            file.seek(starts[number])
            head = file.read(_ID3V1_BYTES + _ID3V2_HEADER_BYTES)
        if head.startswith((b"TAG", b"ID3", b"APETAGEX")):
            if (at := head.find(b"ID3")) in (0, _ID3V1_BYTES):  # a picture in the tag can look like packets
                tag_end = starts[number] + at + _id3v2_bytes(head[at:])
                is_audio[number : np.searchsorted(starts, tag_end)] = False
        elif is_audio[number:].sum() < _MOST_TRAILING_PACKETS:
            is_audio[number:] = False
            break
        else:
            run = _run(int(headers[is_audio][0]), 0, 0, {})
            at_ms = 1000 * is_audio[:number].sum() * run.packet_samples / run.rate
            raise damaged(path, at_ms, "bytes that are not mp3 frames")
    return is_audio


def _id3v2_bytes(header: bytes) -> int:
    """The length of a tag. Its header ends with four bytes that each hold seven bits of the length of the rest."""
    size = 0
    for byte in header[_ID3V2_HEADER_BYTES - 4 : _ID3V2_HEADER_BYTES]:
        size = (size << 7) + byte
    return _ID3V2_HEADER_BYTES + size


def _run(header: int, first: int, stop: int, skips: Mapping[int, tuple[int, int]]) -> Run:
    version = header >> _VERSION_SHIFT & 3
    is_mono = header >> _CHANNEL_MODE_SHIFT & 3 == _MONO
    if version == _MPEG_1:
        packet_samples = 1152
        side_info_bytes = 17 if is_mono else 32
    else:
        packet_samples = 576
        side_info_bytes = 9 if is_mono else 17
    trims = []
    for number, (lead, tail) in sorted(skips.items()):
        if first <= number < stop:
            start = (number - first) * packet_samples
            if lead:
                trims.append((start, start + lead))
            if tail:
                trims.append((start + max(0, packet_samples - tail), start + packet_samples))
    rate = _RATES_BY_VERSION[version][header >> _RATE_SHIFT & 3]
    return Run(first, stop - first, rate, packet_samples, _HEADER_AND_CRC_BYTES + side_info_bytes, trims)
