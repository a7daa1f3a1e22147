"""What differs between two versions of a release."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import hours
from childes_aligned.curation.history.lineage import lineage_between
from childes_aligned.curation.history.past import child_key, path_key, read_past
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release

_PLACE = ["config", "recording", "speaker", "start_ms", "end_ms"]


class ChangeKind(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    MOVED = "moved"  # it has other edges, but overlaps a clip of the same speaker that was there
    REWORDED = "reworded"
    MOVED_AND_REWORDED = "moved and reworded"


class _Clip(NamedTuple):
    span: Span
    text: str
    recording_id: str


class ClipChange(NamedTuple):
    kind: ChangeKind
    config: str
    recording_id: str
    speaker: str
    old_span: Span | None
    new_span: Span | None
    old_text: str | None
    new_text: str | None


class Change(NamedTuple):
    """The changes in one config, counted. A clip that was both moved and reworded counts as each."""

    config: str
    added: int
    removed: int
    moved: int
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
    return counted(old, new, clip_changes(old, new) if old else ())


def counted(old: Release | None, new: Release, clips: Sequence[ClipChange]) -> list[Change]:
    counts = Counter((clip.config, clip.kind) for clip in clips)
    found = []
    for config in dict.fromkeys([*new.configs, *(old.configs if old else ())]):
        after = new.clips.filter(pc.field("config") == config)
        before = old.clips.filter(pc.field("config") == config) if old else after[:0]
        both = counts[config, ChangeKind.MOVED_AND_REWORDED]
        change = Change(
            config=config,
            added=counts[config, ChangeKind.ADDED] if old else len(after),
            removed=counts[config, ChangeKind.REMOVED],
            moved=counts[config, ChangeKind.MOVED] + both,
            reworded=counts[config, ChangeKind.REWORDED] + both,
            hours=(hours(before), hours(after)),
            children=(pc.count_distinct(before["child_id"]).as_py(), pc.count_distinct(after["child_id"]).as_py()),
        )
        found.append(change)
    return found


def clip_changes(old: Release, new: Release) -> list[ClipChange]:
    """Each clip that differs, in order of config, recording and time."""
    before = _comparable(old, new)
    after = _comparable(new, old)
    gone = _by_speaker(before.join(after, [*_PLACE, "text"], join_type="left anti"))
    come = _by_speaker(after.join(before, [*_PLACE, "text"], join_type="left anti"))
    found = []
    for config, recording, speaker in gone.keys() | come.keys():
        for was, now in _pairs(gone[config, recording, speaker], come[config, recording, speaker]):
            if (kind := _kind(was, now)) and (either := now or was):
                spans = (was and was.span, now and now.span)
                texts = (was and was.text, now and now.text)
                found.append(ClipChange(kind, config, either.recording_id, speaker, *spans, *texts))
    return sorted(
        found, key=lambda own: (own.config != "general", *own[1:3], own.new_span or own.old_span, own.speaker)
    )


def _comparable(release: Release, other: Release) -> pa.Table:
    """The clips, with a column that names a recording alike in both releases, even if their roots differed."""
    clips = release.clips
    places = release.places
    keys = [name if name in other.places else path_key(place) for name, place in places.items()]
    numbers = pc.index_in(clips["recording_id"], pa.array(list(places), pa.string()))
    table = clips.select(["config", "recording_id", "start_ms", "end_ms", "text"])
    table = table.append_column("speaker", clips["speaker"].fill_null(""))
    return table.append_column("recording", pa.array(keys, pa.string()).take(numbers))


def _by_speaker(clips: pa.Table) -> dict[tuple[str, str, str], list[_Clip]]:
    found: dict[tuple[str, str, str], list[_Clip]] = defaultdict(list)
    columns = (clips[name].to_pylist() for name in (*_PLACE, "text", "recording_id"))
    for config, recording, speaker, start_ms, end_ms, text, recording_id in zip(*columns, strict=True):
        found[config, recording, speaker].append(_Clip(Span(start_ms, end_ms), text, recording_id))
    return found


def _pairs(gone: Sequence[_Clip], come: Sequence[_Clip]) -> Iterator[tuple[_Clip | None, _Clip | None]]:
    """Pair the clips that overlap. The same span counts most, then the same text, then the most overlap."""
    old = sorted(gone)
    new = sorted(come)
    options = []
    first = 0
    for old_number, was in enumerate(old):
        while first < len(new) and new[first].span.end_ms <= was.span.start_ms:
            first += 1
        for new_number in range(first, len(new)):
            now = new[new_number]
            if now.span.start_ms >= was.span.end_ms:
                break
            if overlap_ms := was.span.overlap_ms(now.span):
                options.append(((was.span == now.span, was.text == now.text, overlap_ms), old_number, new_number))
    unpaired_old = dict(enumerate(old))
    unpaired_new = dict(enumerate(new))
    for _, old_number, new_number in sorted(options, reverse=True):
        if old_number in unpaired_old and new_number in unpaired_new:
            yield unpaired_old.pop(old_number), unpaired_new.pop(new_number)
    yield from ((was, None) for was in unpaired_old.values())
    yield from ((None, now) for now in unpaired_new.values())


def _kind(was: _Clip | None, now: _Clip | None) -> ChangeKind | None:
    """A text that was held back, and so is empty, is not known to differ."""
    if was is None or now is None:
        return ChangeKind.ADDED if was is None else ChangeKind.REMOVED
    is_reworded = bool(was.text and now.text) and was.text != now.text
    if was.span == now.span:
        return ChangeKind.REWORDED if is_reworded else None
    return ChangeKind.MOVED_AND_REWORDED if is_reworded else ChangeKind.MOVED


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
