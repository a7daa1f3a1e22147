"""What differs between two versions of a release."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import hours
from childes_aligned.metadata.release.reading import Release

_SAME = ["config", "recording_id", "start_ms", "end_ms"]


class Change(NamedTuple):
    config: str
    added: int
    removed: int
    moved: int  # other edges, but overlapping a clip that was there
    reworded: int
    hours: tuple[float, float]
    children: tuple[int, int]

    def __str__(self) -> str:
        return (
            f"{self.config}: {self.added:,} clips added, {self.removed:,} removed, {self.moved:,} moved, "
            f"{self.reworded:,} with new text; {self.hours[0]:.2f} -> {self.hours[1]:.2f} hours; "
            f"{self.children[0]:,} -> {self.children[1]:,} children"
        )


def changes(old: Release | None, new: Release) -> list[Change]:
    before, after = old.clips if old else new.clips[:0], new.clips
    found = []
    for config in dict.fromkeys([*new.configs, *(old.configs if old else ())]):
        a, b = (t.filter(pc.field("config") == config).select([*_SAME, "text", "child_id"]) for t in (before, after))
        gone, come = a.join(b, _SAME, join_type="left anti"), b.join(a, _SAME, join_type="left anti")
        moved = _overlapping(gone, come)
        reworded = len(b.join(a, [*_SAME, "text"], join_type="left anti")) - len(come)
        old_children, new_children = (pc.count_distinct(table["child_id"]).as_py() for table in (a, b))
        found.append(
            Change(
                config,
                len(come) - moved,
                len(gone) - moved,
                moved,
                reworded,
                (hours(a), hours(b)),
                (old_children, new_children),
            )
        )
    return found


def split_moves(old: Release, new: Release) -> list[str]:
    """The children, and the recordings under whatever child id, that would change split."""
    moves = []
    for key, a, b in (
        ("child_id", old.children, new.clips),
        ("path", old.recordings, new.recordings),
        ("recording_id", old.clips, new.clips),
    ):
        was, now = (
            {row[key]: row["split"] for row in t.group_by([key, "split"]).aggregate([]).to_pylist()} for t in (a, b)
        )
        moves += [
            f"{n}: {was[n]} -> {split}" for n, split in sorted(now.items()) if split and was.get(n) not in (None, split)
        ]
    return moves


def _overlapping(a: pa.Table, b: pa.Table) -> int:
    """How many clips of each can be paired by overlap."""
    old, new = (sorted(zip(*t.select(_SAME[1:]).to_pydict().values(), strict=True)) for t in (a, b))
    pairs = i = j = 0
    while i < len(old) and j < len(new):
        if old[i][0] == new[j][0] and old[i][1] < new[j][2] and new[j][1] < old[i][2]:
            pairs, i, j = pairs + 1, i + 1, j + 1
        elif old[i] < new[j]:
            i += 1
        else:
            j += 1
    return pairs
