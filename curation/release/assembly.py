"""From each recording's result to one release: its children, splits, history and files."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.history.lineage import Lineage
from childes_aligned.curation.history.past import PastRecording, child_key, history_table, path_key
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.results import Result, left_out_table
from childes_aligned.metadata.children.ages import age_band
from childes_aligned.metadata.children.identity import Identity, identify
from childes_aligned.metadata.children.overrides import ChildrenTable
from childes_aligned.metadata.children.splits import Member, assign_splits
from childes_aligned.metadata.errors import DefectError, InputError, listing, warn
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Place
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import Release, holds_release
from childes_aligned.metadata.release.schema import MANUAL_EDIT, SCHEMAS
from childes_aligned.metadata.release.writing import write_release

_CONFLICT = (
    "its audio, path or child belongs to one split of an earlier version, and another of these to another split. "
    "If it is filed under the wrong child, move it."
)


class Assembled(NamedTuple):
    release: Release
    results: Sequence[Result]
    identities: Mapping[str, Identity]  # of each recording that has clips


def assemble(
    results: Sequence[Result], skipped: Sequence[LeftOut], lineage: Lineage, destination: Destination, info: ReleaseInfo
) -> Assembled:
    """Write the release into its locked folder. `skipped` is what gave no result at all.

    Clips of the config MANUAL_EDIT count towards the splits, but are not written: times cannot give them.
    """
    _refuse_if_nothing_came_of_it(results, skipped, destination)
    results = sorted(results, key=lambda result: result.recording_id)
    with_clips = [result for result in results if len(result.clips)]
    identities, unknown, bases = identify([r.sighting for r in with_clips], _named(with_clips, lineage, destination))
    placed = [result for result in with_clips if result.recording_id in identities]
    paths = {path_key(result.place) for result in results}
    names = {result.recording_id: _names_of(result.place, identities[result.recording_id], paths) for result in placed}
    members = []
    for result in placed:
        ties = (*names[result.recording_id], lineage.copy_ties[result.recording_id])
        earlier = lineage.predecessor(result.recording_id)
        members.append(Member(result.recording_id, ties, _ms_by_band(result.clips), bool(earlier and earlier.split)))
    splits = assign_splits(members, *lineage.pins())

    left_out = [
        *skipped,
        *(LeftOut(name, Reason.UNKNOWN_CHILD, cause, fault=True) for name, cause in unknown.items()),
        *(LeftOut(name, Reason.SPLIT_CONFLICT, _CONFLICT, fault=True) for name in names if name not in splits),
    ]
    left_out.sort(key=lambda row: (row.recording_id, row.reason, row.detail))
    identities = {name: identity for name, identity in identities.items() if name in splits}
    pieces = [_clips(r, identities[r.recording_id], splits[r.recording_id]) for r in placed if r.recording_id in splits]
    clips = pa.concat_tables(pieces or [SCHEMAS["clips"].empty_table()]).combine_chunks()
    history = [
        _remembered(result, lineage, names, identities.get(result.recording_id), splits.get(result.recording_id))
        for result in results
    ]
    if lost := [past.recording_id for past in lineage.absent() if past.path is None and past.edits]:
        warn(f"The edits name recordings that are not in this run. The release keeps them for later:{listing(lost)}")
    tables = {
        "recordings": [pa.Table.from_pylist([_recording_row(r, splits) for r in results], SCHEMAS["recordings"])],
        "utterances": (result.utterances for result in results),
        "clips": [clips.filter(pc.field("config") != MANUAL_EDIT) if info.manual_edit else clips],
        "children": [_children_table(clips, destination.inheritance.children, lineage.given_up_names)],
        "left_out": [left_out_table(left_out), *(result.left_out for result in results)],
        "history": [history_table([*history, *lineage.absent()])],
    }
    choices = replace(
        info.choices or destination.choices, children={**destination.choices.children, **destination.children.rows}
    )
    info = replace(info, choices=choices, children_found=dict(sorted(bases.items())))
    (written_clips,) = tables["clips"]
    release = write_release(destination.folder, destination.version_for(written_clips), info, tables)
    return Assembled(release, results, identities)


def _refuse_if_nothing_came_of_it(
    results: Sequence[Result], skipped: Sequence[LeftOut], destination: Destination
) -> None:
    if not results and (faults := [f"{row.reason}: {row.detail}" for row in skipped if row.fault]):
        kind = DefectError if any(row.reason == Reason.DEFECT for row in skipped) else InputError
        raise kind(f"No recording could be used, so no release was written:{listing(faults)}")
    has_clips = any(len(result.clips) for result in results)
    if not has_clips and holds_release(destination.folder) and Release(destination.folder).configs:
        raise InputError(
            f"No clips came of this, so {destination.folder} was left as it is. Use a new folder to see why."
        )


def _named(results: Sequence[Result], lineage: Lineage, destination: Destination) -> dict[str, str]:
    """The children that the user has named: in this run's table, in an earlier one, or for the recording itself."""
    inherited = ChildrenTable(destination.choices.children)
    named = {}
    for result in results:
        child = destination.children.child_of(result.place)
        if not child and not result.sighting.main_child.child_id:
            predecessor = lineage.predecessor(result.recording_id)
            child = (predecessor.named_child if predecessor else None) or inherited.child_of(result.place)
        if child := child or inherited.child_of(result.place):
            named[result.recording_id] = child
    if unused := sorted(destination.children.unused):
        warn(f"These rows of the table of children match no recording that has clips: {', '.join(unused[:10])}")
    return named


def _names_of(place: Place, identity: Identity, paths: Collection[str]) -> tuple[str, ...]:
    """The keys that tie a recording to others by name: its path, its children, and the media that it shares."""
    names = [path_key(place), *map(child_key, (*identity.ids.values(), *identity.related))]
    if place.media:
        folder, _, stem = place.path.rpartition("/")
        media = path_key(place._replace(path=f"{folder}/{place.media}"))
        # A header that was copied from a template names the same media in every file, and that ties nothing.
        if media in paths or stem.startswith(place.media):
            names.append(media)
    return tuple(dict.fromkeys(names))


def _ms_by_band(clips: pa.Table) -> dict[str, int]:
    lengths = pc.subtract(clips["end_ms"], clips["start_ms"])
    totals: Counter[str] = Counter()
    for age in pc.unique(clips["age_months"]).to_pylist():
        chosen = pc.is_null(clips["age_months"]) if age is None else pc.equal(clips["age_months"], age)
        totals[age_band(age)] += pc.sum(lengths.filter(chosen)).as_py()
    return totals


def _clips(result: Result, identity: Identity, split: str) -> pa.Table:
    clips = result.clips
    child_ids = [identity.child_of(speaker) for speaker in clips["speaker"].to_pylist()]
    for name, values in (("child_id", pa.array(child_ids)), ("split", pa.repeat(split, len(clips)))):
        clips = clips.set_column(clips.column_names.index(name), clips.schema.field(name), values)
    return clips


def _recording_row(result: Result, splits: Mapping[str, str]) -> dict[str, object]:
    audio = result.audio._asdict() if result.audio else {}
    return {**result.place._asdict(), **audio, "split": splits.get(result.recording_id)}


def _children_table(clips: pa.Table, earlier: Mapping[str, str], renamed: Collection[str]) -> pa.Table:
    """Children who miss this version stay in the table. A name that the user has replaced does not."""
    splits = {child: split for child, split in earlier.items() if child_key(child) not in renamed}
    splits |= {row["child_id"]: row["split"] for row in clips.group_by(["child_id", "split"]).aggregate([]).to_pylist()}
    return pa.Table.from_pylist([{"child_id": c, "split": s} for c, s in sorted(splits.items())], SCHEMAS["children"])


def _remembered(
    result: Result, lineage: Lineage, names: Mapping[str, tuple[str, ...]], identity: Identity | None, split: str | None
) -> PastRecording:
    """The recording's row of the history. If it has no split this time, its earlier one still holds."""
    present = result.present
    earlier = lineage.predecessor(result.recording_id) or PastRecording(result.recording_id, present.path)
    edits = lineage.edits(result.recording_id) if result.edits is None else result.edits
    if earlier.split and identity is None:
        return lineage.carried_over(earlier)._replace(recording_id=result.recording_id, edits=edits)
    own_names = names[result.recording_id] if identity else ()
    signature = present.signature
    if signature.landmarks is None:  # this run had no media, and the next may have them again
        signature = signature._replace(landmarks=earlier.signature.landmarks)
    return PastRecording(
        recording_id=result.recording_id,
        path=present.path,
        names=own_names,
        former_names=tuple(sorted({*earlier.names, *earlier.former_names} - set(own_names))),
        signature=signature,
        split=split,
        named_child=identity.child_of("CHI") if identity and identity.is_named else None,
        edits=edits,
    )
