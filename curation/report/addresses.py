"""Remembering the address of each file of edits, so that an open tab or a bookmark outlasts a restart."""

import contextlib
import secrets
from pathlib import Path

from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import write_text
from childes_aligned.metadata.storage.paths import cache_folder


class KnownAddresses:
    """A folder that only this user can read. It has a file for each port, which holds that port's secret."""

    def __init__(self, edits: Path) -> None:
        self._folder = cache_folder("report") / digest(str(edits.resolve()))

    def ports(self) -> list[int]:
        """The oldest comes first."""
        files = sorted(self._folder.glob("[0-9]*.secret"), key=lambda file: file.stat().st_mtime_ns)
        return [int(file.stem) for file in files]

    def secret_of(self, port: int) -> str:
        path = self._folder / f"{port}.secret"
        if path.exists():
            return path.read_text(encoding="utf-8")
        secret = secrets.token_urlsafe(16)
        with contextlib.suppress(OSError):  # with a full or read-only cache, the next run has another address
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_text(path, secret)
        return secret
