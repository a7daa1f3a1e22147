"""Keys for values and files, by which caches know that nothing has changed."""

from pathlib import Path

import xxhash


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
