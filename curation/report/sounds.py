"""Stretches of the user's media, for the page to draw and play."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from childes_aligned.builder.audio.arrays import to_int16
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.checking import Media
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.errors import MediaError, UsageError
from childes_aligned.metadata.records import MAX_RECORDING_MS, Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import file_state

LONGEST_STRETCH_MS = 300_000
_OPEN_FILES = 16


class Sounds:
    def __init__(self, release: Release, root: MediaRoot) -> None:
        self.root = root
        self._places = release.places
        self._rows = {row["recording_id"]: row for row in release.recordings.to_pylist()}
        self._readers = {name: threading.Lock() for name in self._rows}  # a decoder serves one thread at a time
        self._opened = lru_cache(maxsize=_OPEN_FILES)(self._open)

    def samples(self, recording_id: str, span: Span) -> bytes:
        """16-bit little-endian samples at 16 kHz, on the release's clock."""
        if not (0 <= span.start_ms <= MAX_RECORDING_MS and 0 < span.duration_ms <= LONGEST_STRETCH_MS):
            raise UsageError(f"The page plays at most {LONGEST_STRETCH_MS // 1000} s at a time, within the recording.")
        with self._recording(recording_id) as recording:
            return to_int16(recording.read(span, exact=False)).astype("<i2").tobytes()

    def duration_ms(self, recording_id: str) -> int | None:
        """None if the release was made without media, and the file cannot be read now either."""
        if recording_id in self._rows and (known := self._rows[recording_id]["duration_ms"]):
            return int(known)
        try:
            with self._recording(recording_id) as recording:
                return recording.duration_ms
        except MediaError:
            return None  # the page says why when it asks for the sound

    @contextmanager
    def _recording(self, recording_id: str) -> Iterator[Recording]:
        if recording_id not in self._rows:
            raise UsageError(f"This release has no recording {recording_id}.")
        path = self.root.find(self._places[recording_id])
        with self._readers[recording_id]:
            yield self._opened(recording_id, path, file_state(path))

    def _open(self, recording_id: str, path: Path, state: str) -> Recording:
        """A file that has changed has another `state`, so it is checked against the release and opened again."""
        row = self._rows[recording_id]
        media = Media(
            recording_id, MediaStatus.FOUND, path, duration_ms=row["duration_ms"], fingerprint=row["fingerprint"]
        )
        return media.open()
