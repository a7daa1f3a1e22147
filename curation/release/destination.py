"""Where a release goes, and the earlier version that it must agree with."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.metadata.children.overrides import read_overrides
from childes_aligned.metadata.release.versions import next_version
from childes_aligned.metadata.release.writing import check_writable
from childes_aligned.metadata.storage.paths import StrPath, user_path


@dataclass(frozen=True)
class Destination:
    """Where a release goes and what it must agree with. It is read first, so that a wrong call costs no work."""

    folder: Path
    version: str
    overrides: Mapping[str, str]
    pinned: Mapping[str, str]  # the earlier split of each child and each recording
    earlier_children: Mapping[str, str]

    @classmethod
    def of(cls, out: StrPath, version: str | None, previous: StrPath | None, children: StrPath | None) -> "Destination":
        folder = user_path(out)
        check_writable(folder)
        overrides = read_overrides(user_path(children)) if children else {}
        if previous is None:
            return cls(folder, version or "1.0.0", overrides, {}, {})
        earlier = open_release(previous)
        splits = {row["child_id"]: row["split"] for row in earlier.children.to_pylist()}
        pinned = {child_tie(child): split for child, split in splits.items()}
        recordings = earlier.recordings.select(["corpus", "path", "split"]).to_pylist()
        pinned |= {path_tie(row["corpus"], row["path"]): row["split"] for row in recordings if row["split"]}
        return cls(folder, version or next_version(str(earlier.info.get("version"))), overrides, pinned, splits)


def child_tie(child_id: str) -> str:
    return f"child {child_id.casefold()}"


def path_tie(corpus: str, path: str) -> str:
    return f"path {corpus}/{path}".casefold()
