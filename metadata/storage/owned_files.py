"""An output folder in which only files that this package wrote are ever replaced or removed."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.storage.files import WORK, write_text

_LEDGERS = ("written", "corrected", "located")


class OwnedFiles:
    """The ledger of a locked folder. A name is entered before its file appears, so a crash loses track of none."""

    def __init__(self, folder: Path, ledger: str = "written") -> None:
        self.folder = folder
        self._ledger = folder / WORK / f"{ledger}.json"
        self.names: set[str] = set()
        if self._ledger.exists():
            self.names = set(json.loads(self._ledger.read_text(encoding="utf-8")))

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.names and ((path := self.folder / name).exists() or path.is_symlink()):
                raise UsageError(f"{path} was not written by this command. Move it, or choose another folder.")

    def claim(self, names: Iterable[str]) -> None:
        names = set(names)
        self.refuse_foreign(sorted(names))
        self._save(self.names | names)

    def keep_only(self, names: Iterable[str]) -> None:
        """Remove what an earlier run wrote and this one did not."""
        names = set(names)
        for name in self.names - names:
            path = self.folder / name
            if path.parent.resolve().is_relative_to(self.folder.resolve()):
                path.unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # not empty
                    for parent in Path(name).parents[:-1]:
                        (self.folder / parent).rmdir()
        self._save(names)

    def _save(self, names: set[str]) -> None:
        self.names = names
        write_text(self._ledger, json.dumps(sorted(names)))


def files_written_in(folder: Path) -> set[Path]:
    return {folder / name for ledger in _LEDGERS for name in OwnedFiles(folder, ledger).names}
