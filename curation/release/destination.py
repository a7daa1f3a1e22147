"""Where a release goes, and what it inherits. This is read first, so that a wrong call costs no work."""

import functools
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.curation.history.edits import Edits, read_edits
from childes_aligned.curation.history.inheritance import Inheritance
from childes_aligned.metadata.children.overrides import ChildrenTable
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError
from childes_aligned.metadata.release.info import Choices
from childes_aligned.metadata.release.reading import Release, holds_release
from childes_aligned.metadata.release.schema import INFO
from childes_aligned.metadata.release.versions import FIRST_VERSION, next_version
from childes_aligned.metadata.release.writing import check_writable
from childes_aligned.metadata.storage.digests import file_state
from childes_aligned.metadata.storage.paths import StrPath, user_path


class Kind(StrEnum):
    """What made a release. One kind does not replace another, except that curation improves on imported bullets."""

    BULLETS = "import, from transcripts"
    TABLE = "import, from a table"
    CURATED = "curate"
    KEYWORDS = "keywords"
    LOCATED = "locate"
    MERGED = "merge"

    @classmethod
    def of(cls, release: Release) -> "Kind":
        if release.making.merged_from is not None:
            return cls.MERGED
        by_method = {"table": cls.TABLE, "keywords": cls.KEYWORDS, "locate": cls.LOCATED}
        return by_method.get(release.making.method, cls.BULLETS if release.making.ensemble is None else cls.CURATED)


@dataclass(frozen=True)
class Destination:
    folder: Path
    inheritance: Inheritance
    children: ChildrenTable  # the one that this run was given
    previous: Release | None
    replaced: Release | None  # the release in the folder, unless the user starts afresh
    asked_version: str | None
    state: str | None  # of the folder's release when it was read

    @classmethod
    def of(
        cls,
        out: StrPath,
        kind: Kind | None,  # None: it may replace any
        *,
        previous: StrPath | None = None,
        fresh: bool = False,
        version: str | None = None,
        children: StrPath | None = None,
        edits: StrPath | None = None,
    ) -> "Destination":
        folder = user_path(out)
        check_writable(folder)
        state = _state_of(folder)
        earlier = open_release(previous) if previous is not None else None
        replaced = Release(folder) if state and not fresh else None
        if earlier and replaced and earlier.folder.resolve() == folder.resolve():
            earlier = None
            if kind in (Kind.KEYWORDS, Kind.LOCATED):
                _refuse_another_kind(replaced, kind)
        elif replaced and kind:
            _refuse_another_kind(replaced, kind)
        sources = [release for release in (earlier, replaced) if release]
        inheritance = functools.reduce(Inheritance.and_then, map(Inheritance.of, sources)) if sources else Inheritance()
        if edits is not None:
            inheritance = inheritance.with_edits(_given_edits(user_path(edits)), sources[::-1])
        table = ChildrenTable.read(user_path(children)) if children else ChildrenTable({})
        return cls(folder, inheritance, table, earlier, replaced, version, state)

    @property
    def choices(self) -> Choices:
        return self.inheritance.choices

    def require_unchanged(self) -> None:
        """Call this once the folder is locked."""
        if _state_of(self.folder) != self.state:
            raise ChildesAlignedError(f"{self.folder}: another run wrote here meanwhile. Run the same command again.")

    def version_for(self, clips: pa.Table) -> str:
        """A run that gives the clips that the folder already has is the same version. Any other is the next."""
        if self.asked_version:
            return self.asked_version
        if self.replaced and _have_equal_values(self.replaced.clips, clips):
            return self.replaced.version
        versions = [release.version for release in (self.previous, self.replaced) if release]
        return next_version(versions) if versions else FIRST_VERSION


def _given_edits(path: Path) -> dict[str, Edits]:
    from childes_aligned.curation.write_back.corrections import holds_corrections, read_corrections  # slow to import

    return read_corrections(path) if holds_corrections(path) else read_edits(path)


def _state_of(folder: Path) -> str | None:
    return file_state(Release(folder).path_of(INFO)) if holds_release(folder) else None


def _refuse_another_kind(release: Release, kind: Kind) -> None:
    existing = Kind.of(release)
    if existing != kind and (existing, kind) != (Kind.BULLETS, Kind.CURATED):
        raise UsageError(
            f"{release.folder} holds a release made by {existing}, which this would replace. Choose another folder, "
            f"and add --previous {release.folder} to keep its splits. To discard it, add --fresh."
        )


def _have_equal_values(a: pa.Table, b: pa.Table) -> bool:
    return a.column_names == b.column_names and all(a[name].equals(b[name]) for name in a.column_names)
