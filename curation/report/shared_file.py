"""A file of a listener's work, which several tabs, and several servers, may change."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import filelock

from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.storage.digests import file_state

T = TypeVar("T")
_LOCK_WAIT_S = 10


class ConflictError(ChildesAlignedError):
    """The value that a page wanted to replace is no longer the one in the file."""

    def __init__(self, message: str, present: object) -> None:
        super().__init__(message)
        self.present = present


class SharedFile(Generic[T]):
    """Its content is read again only when the file has changed."""

    def __init__(self, path: Path, read: Callable[[Path], T], write: Callable[[Path, T], None]) -> None:
        self.path = path
        self._read = read
        self._write = write
        self._lock = threading.RLock()
        self._known: tuple[str, T] | None = None
        real = path.resolve()
        self._file_lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), timeout=_LOCK_WAIT_S)

    @property
    def state(self) -> str:
        """A key that changes whenever the file does."""
        return file_state(self.path) if self.path.exists() else ""

    def read(self) -> T:
        with self._lock:
            state = self.state
            if self._known is None or self._known[0] != state:
                self._known = (state, self._read(self.path))
            return self._known[1]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other threads and processes from changing the file between a read and a write."""
        with self._lock, self._file_lock:
            yield

    def write(self, content: T) -> None:
        """Call this while the file is held."""
        self._write(self.path, content)
        self._known = (self.state, content)
