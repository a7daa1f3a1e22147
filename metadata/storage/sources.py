"""Input files, whether they lie in a folder, in a zip or alone."""

import functools
import os
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError, UsageError
from childes_aligned.metadata.storage.digests import file_state
from childes_aligned.metadata.storage.folders import is_skipped, list_files
from childes_aligned.metadata.storage.paths import absolute

MAX_ZIP_BYTES = 16 << 30
MAX_ZIP_RATIO = 200  # transcripts and tables shrink about tenfold


class Source(NamedTuple):
    """One input file. `name` is its path below the root that the user gave."""

    name: str
    path: Path
    size: int
    member: str | None = None  # its name in the zip at `path`
    problem: str | None = None  # why a folder could not be listed. It stands for its files, and reading it fails

    @classmethod
    def of(cls, path: Path, name: str | None = None) -> "Source":
        return cls(name or path.name, path, path.stat().st_size if path.exists() else 0)

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def recording_id(self) -> str:
        """The id of the recording, if this file is its transcript."""
        return str(PurePosixPath(self.name).with_suffix(""))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def root_folders(self) -> tuple[str, ...]:
        """The folders from the top of the disk down to the root that the user gave. A zip counts as a folder."""
        path = absolute(self.path)
        return path.with_suffix("").parts[1:] if self.member else path.parts[1 : -len(self.name.split("/"))]

    def require_readable(self) -> None:
        if self.problem:
            raise InputError(f"The folder {self} cannot be read ({self.problem}), so any files in it are left out.")

    def read_bytes(self, limit: int) -> bytes:
        if self.size > limit:
            raise InputError(f"{self}: {self.size >> 20} MiB is over the limit of {limit >> 20} MiB. Split the file.")
        try:
            if self.member is None:
                return self.path.read_bytes()
            with _archive(self.path, file_state(self.path), os.getpid()).open(self.member) as file:
                return file.read(self.size + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{self}: cannot be read: {error}") from error

    def read_text(self, limit: int) -> str:
        """The text in the encoding of its byte order mark, or else in UTF-8, or else in Windows-1252."""
        from bs4.dammit import UnicodeDammit  # slow to import, and loading clips reads no text

        if not (data := self.read_bytes(limit)):
            return ""  # the library would log that it could not be decoded
        return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def find_sources(root: Path, suffixes: Collection[str]) -> list[Source]:
    """The files with these suffixes in a folder or a zip, or the one file named."""
    if not root.exists():
        raise UsageError(f"{root} does not exist.")
    if root.is_dir():
        files, unreadable = list_files(root, suffixes)
        if root in unreadable:
            raise InputError(f"{root} cannot be read: {unreadable[root]}.")
        sources = [Source.of(path, path.relative_to(root).as_posix()) for path in files]
        sources += [
            Source(path.relative_to(root).as_posix(), path, 0, None, cause) for path, cause in unreadable.items()
        ]
        return sorted(sources, key=lambda source: source.name)
    if root.suffix.lower() == ".zip":
        return sorted(source for source in _members(root) if source.suffix in suffixes)
    return [Source.of(root)] if root.suffix.lower() in suffixes else []


def _members(path: Path) -> Iterator[Source]:
    try:
        members = _archive(path, file_state(path), os.getpid()).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{path}: not a readable zip ({error}). Log in to TalkBank and download it again.") from error
    total = sum(member.file_size for member in members)
    if total > min(MAX_ZIP_BYTES, max(64 << 20, MAX_ZIP_RATIO * path.stat().st_size)):
        raise InputError(
            f"{path}: expands to {total >> 20} MiB, over the limit of {MAX_ZIP_BYTES >> 30} GiB or "
            f"{MAX_ZIP_RATIO} times its size. If you trust it, unpack it and give the folder."
        )
    for member in members:
        name = member.filename.replace("\\", "/").removeprefix("./")
        if not member.is_dir() and not any(is_skipped(part) for part in name.split("/") if part != ".."):
            yield Source(name, path, member.file_size, member.filename)


@functools.lru_cache(maxsize=2)
def _archive(path: Path, state: str, pid: int) -> zipfile.ZipFile:
    """Kept open: reading the directory again for each of thousands of members takes quadratic time."""
    return zipfile.ZipFile(path)
