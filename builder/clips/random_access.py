"""Random access to clips: cut from the long media on demand, or read from shards."""

import bisect
import contextlib
import os
import threading
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio import flac
from childes_aligned.builder.audio.arrays import Floats, at_rate, check_rate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.clips.cutting import Part, cut
from childes_aligned.builder.clips.rows import clip_name, public_columns
from childes_aligned.builder.clips.tables import spans_by_recording
from childes_aligned.builder.media.checking import Media, inspect
from childes_aligned.metadata.errors import ReleaseError, UsageError
from childes_aligned.metadata.ranges import NOT_NEGATIVE
from childes_aligned.metadata.records import SAMPLE_RATE, Span
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.paths import cache_folder

CLIP_CACHE_GB = 10.0
_OPEN_RECORDINGS = 64
Example = dict[str, Any]

# An open file has one position, and `datasets` reads a shuffled stream from several threads.
_ONE_READER = threading.RLock()
if hasattr(os, "register_at_fork"):  # a loader's worker must not start in the middle of another thread's read
    os.register_at_fork(
        before=_ONE_READER.acquire, after_in_parent=_ONE_READER.release, after_in_child=_ONE_READER.release
    )


class Clips(Sequence[Example]):
    """A map-style dataset. `table` holds every column but the audio, in the same order."""

    def __init__(self, table: pa.Table, rate: int) -> None:
        self.table = public_columns(table).combine_chunks()
        check_rate(rate)
        self.rate = rate

    def __len__(self) -> int:
        return len(self.table)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | list[Example]:
        numbers = range(len(self))[index]
        return self.example(numbers) if isinstance(numbers, int) else [self.example(n) for n in numbers]

    def example(self, index: int, in_order: bool = False) -> Example:
        """`in_order` promises that a recording's clips are asked for by rising start."""
        row = self.table.slice(index, 1).to_pylist()[0]
        span = Span(row["start_ms"], row["end_ms"])
        with _ONE_READER:
            samples = self._samples(index, row["recording_id"], span, in_order)
        path = f"{clip_name(row['recording_id'], span)}.flac"
        return {"audio": {"array": samples, "sampling_rate": self.rate, "path": path}, **row}

    @abstractmethod
    def _samples(self, index: int, recording_id: str, span: Span, in_order: bool) -> Floats: ...


class MediaClips(Clips):
    """Nothing is cut in advance, except that AAC, which cannot be sought exactly, goes through a bounded cache."""

    def __init__(
        self, table: pa.Table, media: Sequence[Media], rate: int = SAMPLE_RATE, cache_gb: float = CLIP_CACHE_GB
    ) -> None:
        super().__init__(table, rate)
        self._media = {item.recording_id: item for item in media}
        NOT_NEGATIVE.check("clip_cache_gb", cache_gb)
        self._cache_bytes = cache_gb * 1e9
        self._parts: dict[str, Part] = {}
        self._open: OrderedDict[str, Recording] = OrderedDict()
        self._pid = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_open": OrderedDict()}

    def _samples(self, index: int, recording_id: str, span: Span, in_order: bool) -> Floats:
        if in_order or recording_id not in self._parts:
            recording = self._recording(recording_id)
            if in_order or recording.seeks_exactly:
                return cut(recording, span, self.rate)
            spans = spans_by_recording(self.table.filter(pc.field("recording_id") == recording_id))[recording_id]
            self._parts[recording_id] = Part(self._media[recording_id], tuple(spans), self.rate)
        return flac.decode(self._cached(self._parts[recording_id], span))[0]

    def _recording(self, name: str) -> Recording:
        if self._pid != os.getpid():  # a forked worker must not share file positions with its parent
            self._pid, self._open = os.getpid(), OrderedDict()
        if name not in self._open:
            if self._media[name].status == MediaStatus.FOUND:
                self._media[name] = inspect(self._media[name])
            self._open[name] = self._media[name].open()
            if len(self._open) > _OPEN_RECORDINGS:
                self._open.popitem(last=False)[1].close()
        self._open.move_to_end(name)
        return self._open[name]

    def _cached(self, part: Part, span: Span) -> bytes:
        folder = cache_folder("clips")
        while True:
            with contextlib.suppress(FileNotFoundError):
                os.utime(folder / part.name)
                return next(part.read(folder, [span]))
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(folder / f".{part.name[:2]}.lock"):
                if not (folder / part.name).exists():
                    part.write(folder)
                    _evict(folder, self._cache_bytes, part.name)


def _evict(folder: Path, limit: float, keep: str) -> None:
    with contextlib.suppress(FileNotFoundError):  # another process is doing the same
        files = sorted((stat.st_mtime, stat.st_size, path) for path in folder.glob("[!.]*") if (stat := path.stat()))
        total = sum(size for _, size, _ in files)
        for _, size, path in files:
            if total > limit and path.name != keep:
                path.unlink()
                total -= size


class ShardClips(Clips):
    """Clips in the shards that `rebuild` or `push` wrote. `table` has the `row` of each in the shards."""

    def __init__(self, table: pa.Table, shards: Sequence[Path], rate: int) -> None:
        super().__init__(table.drop_columns(["row"]), rate)
        self._rows = table["row"].to_numpy()
        self._shards = shards
        self._audio: tuple[list[pa.Array], list[int]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_audio": None}

    def _samples(self, index: int, recording_id: str, span: Span, in_order: bool) -> Floats:
        if self._audio is None:
            chunks = [chunk.field("bytes") for chunk in read_shards(self._shards)["audio"].chunks]
            self._audio = chunks, np.cumsum([0, *map(len, chunks)]).tolist()
        chunks, firsts = self._audio
        row = int(self._rows[index])
        chunk = bisect.bisect_right(firsts, row) - 1
        samples, stored_rate = flac.decode(chunks[chunk][row - firsts[chunk]].as_py())
        return at_rate(samples, stored_rate, self.rate)


def read_shards(shards: Sequence[Path]) -> pa.Table:
    """Mapped, not read."""
    tables = []
    for path in shards:
        if path.suffix != ".arrow":
            raise UsageError(f"{path} is not an Arrow shard. Read it with datasets.load_dataset, or give media_root.")
        try:
            tables.append(pa.ipc.open_stream(pa.memory_map(str(path))).read_all())
        except (OSError, pa.ArrowException) as error:
            raise ReleaseError(f"{path} cannot be read: {error}. Run rebuild again to finish it.") from error
    return pa.concat_tables(tables)
