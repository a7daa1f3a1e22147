"""Listing the input files below a folder."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.release.schema import FILES, INFO
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.storage.owned_files import files_written_in

_SKIPPED_FOLDERS = frozenset({"0phon", "0docs", "0extra", "__macosx", "lost+found", "$recycle.bin"})


class Listing(NamedTuple):
    files: list[Path]
    unreadable: dict[Path, str]  # the folders that could not be listed, each with the cause


def is_skipped(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SKIPPED_FOLDERS


def list_files(root: Path, suffixes: Collection[str]) -> Listing:
    """The files with these suffixes below a folder, through links but not round their loops.

    What this package wrote is no input, so a release's tables are left out, and so is any output in a subfolder.
    """
    found = Listing([], {})
    ours: set[Path] = set()
    pending: list[tuple[Path, frozenset[str]]] = [(root, frozenset())]
    while pending:
        folder, above = pending.pop()
        if (real := os.path.realpath(folder)) in above:
            continue
        try:
            with os.scandir(folder) as listed:
                entries = {entry.name: entry for entry in listed}
        except OSError as error:
            found.unreadable[folder] = error.strerror or "it cannot be listed"
            continue
        if INFO in entries:
            ours.update(folder / name for name in FILES)
        if WORK in entries and folder != root:
            ours.update(files_written_in(folder))
        for name, entry in entries.items():
            path = folder / name
            if is_skipped(name):
                continue
            if entry.is_dir():
                if os.access(path, os.R_OK | os.X_OK):
                    pending.append((path, above | {real}))
                else:
                    found.unreadable[path] = "Permission denied"
            elif name[name.rfind(".") :].lower() in suffixes:
                if path not in ours:
                    found.files.append(path)
            elif "." not in name and entry.is_symlink() and not path.exists():
                found.unreadable[path] = "it is a link to a folder that is not there"
    return found
