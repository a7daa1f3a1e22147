"""What differs between two versions of a release."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import hours
from childes_aligned.curation.history.lineage import lineage_between
from childes_aligned.curation.history.past import child_key, path_key, read_past
from childes_aligned.metadata.records import Span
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
        change = Change(
            config=config,
            added=len(come) - moved,
            removed=len(gone) - moved,
            moved=moved,
            reworded=reworded,
            hours=(hours(a), hours(b)),
            children=(old_children, new_children),
        )
        found.append(change)
    return found


def split_moves(old: Release, new: Release) -> list[str]:
    """The children of `new` who would change split, whether their name, a path or their audio shows it."""
    past = [own for own in read_past(new) if own.path]
    lineage = lineage_between(read_past(old), past)
    given_up = {name for own in past for name in own.former_names}
    pinned = {tie: split for tie, split in lineage.pins()[0].items() if tie not in given_up}
    known_ties = {own.path: [*own.names, lineage.copy_ties[str(number)]] for number, own in enumerate(past)}
    moves = set()
    for row in new.clips.group_by(["recording_id", "child_id", "split"]).aggregate([]).to_pylist():
        path = path_key(new.places[row["recording_id"]])
        ties = [child_key(row["child_id"]), path, *known_ties.get(path, ())]
        earlier_splits = {pinned.get(tie) for tie in ties} - {None, row["split"]}
        moves |= {f"{row['child_id']}: {split} -> {row['split']}" for split in earlier_splits}
    return sorted(moves)


def _overlapping(a: pa.Table, b: pa.Table) -> int:
    """How many clips of each can be paired by overlap."""
    old = _places(a)
    new = _places(b)
    pairs = 0
    while old and new:
        (old_name, old_span), (new_name, new_span) = old[-1], new[-1]
        if old_name == new_name and old_span.overlap_ms(new_span):
            pairs += 1
            old.pop()
            new.pop()
        elif old[-1] < new[-1]:
            old.pop()
        else:
            new.pop()
    return pairs


def _places(clips: pa.Table) -> list[tuple[str, Span]]:
    """The recording and span of each clip, last first."""
    rows = clips.select(["recording_id", "start_ms", "end_ms"]).to_pylist()
    return sorted(((row["recording_id"], Span(row["start_ms"], row["end_ms"])) for row in rows), reverse=True)
