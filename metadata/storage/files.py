"""Writing files so that a crash or a second run never leaves a wrong one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from childes_aligned.metadata.errors import ChildesAlignedError, UsageError

WORK = ".childes-aligned"  # the hidden folder that marks an output folder as ours


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


@contextmanager
def locked(folder: Path, name: str = "lock") -> Iterator[Path]:
    """Hold an output folder against other runs, and yield its hidden work folder."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the output.")
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / WORK / name, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ChildesAlignedError(f"{folder}: another run is writing here. Wait for it to end.") from None
    try:
        yield folder / WORK
    finally:
        lock.release()
