"""Writing files so that a crash or a second run never leaves a wrong one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs
import xxhash

from childes_aligned.metadata.errors import ChildesAlignedError, UsageError

StrPath = str | os.PathLike[str]
WORK = ".childes-aligned"  # the hidden folder that marks an output folder as ours


def user_path(path: StrPath) -> Path:
    """A path as a user wrote it. Neither Python nor `--out=~/clips` in a shell expands the tilde."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's method raises on a name such as ~draft.csv)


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


def cache_folder(name: str) -> Path:
    root = os.environ.get("CHILDES_ALIGNED_CACHE") or platformdirs.user_cache_dir("childes-aligned")
    return user_path(root) / name


def digest(*parts: object) -> str:
    """A stable key for bytes and plain values."""
    state = xxhash.xxh3_128()
    for part in parts:
        state.update(xxhash.xxh3_128_digest(part if isinstance(part, bytes) else repr(part).encode()))
    return state.hexdigest()


def file_state(path: Path) -> str:
    """A cheap key that changes whenever the file does, even if its size and mtime were put back."""
    stat = path.stat()
    return digest(str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def file_digest(path: Path) -> str:
    """A key of the file's content, the same on every machine."""
    state = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            state.update(block)
    return state.hexdigest()
