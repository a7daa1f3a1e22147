"""From each recording's result to one release: children, copies, splits, and the files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.release.copies import copies_among
from childes_aligned.curation.release.destination import Destination, child_tie, path_tie
from childes_aligned.curation.release.results import Result, left_out_table
from childes_aligned.metadata.children.ages import age_band
from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.children.identity import child_of, identify
from childes_aligned.metadata.children.splits import Member, assign_splits
from childes_aligned.metadata.errors import DefectError, InputError, listing
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import INFO, Release
from childes_aligned.metadata.release.schema import MANUAL_EDIT, SCHEMAS
from childes_aligned.metadata.release.writing import write_release


class Assembled(NamedTuple):
    release: Release
    results: Sequence[Result]
    children: Mapping[str, Sequence[str]]  # the ids of the children in each recording that has clips


def assemble(
    results: Sequence[Result], skipped: Sequence[LeftOut], destination: Destination, info: ReleaseInfo
) -> Assembled:
    """Write the release into its locked folder. `skipped` is what gave no result at all.

    Clips of the config MANUAL_EDIT count towards the splits, but are not written: times cannot give them.
    """
    if not results and (faults := [f"{row.reason}: {row.detail}" for row in skipped if row.fault]):
        kind = DefectError if any(row.reason == Reason.DEFECT for row in skipped) else InputError
        raise kind(f"No recording could be used, so no release was written:{listing(faults)}")
    if (
        not any(len(result.clips) for result in results)
        and (destination.folder / INFO).exists()
        and Release(destination.folder).configs
    ):
        raise InputError(
            f"No clips came of this, so {destination.folder} was left as it is. Use a new folder to see why."
        )
    results = sorted(results, key=lambda result: result.place.recording_id)
    children = identify([result.place for result in results if len(result.clips)], destination.overrides)
    copies = dict(copies_among(results))
    clips, members, child_ids = {}, [], {}
    for result in (result for result in results if len(result.clips)):
        name = result.place.recording_id
        clips[name], child_ids[name] = _with_children(result, children[name], destination.overrides)
        ties = [path_tie(result.place.corpus, result.place.path), *map(child_tie, child_ids[name])]
        ties += [key for key in (result.copy_key, copies.get(name)) if key]
        members.append(Member(name, tuple(ties), _ms_by_band(clips[name])))
    splits = assign_splits(members, destination.pinned)
    clips = {
        name: own.filter(pc.not_equal(own["config"], MANUAL_EDIT)) if info.manual_edit else own
        for name, own in clips.items()
    }
    detail = "it ties together children whom the previous release has in different splits"
    skipped = [*skipped, *(LeftOut(name, Reason.SPLIT_CONFLICT, detail, True) for name in clips if name not in splits)]
    child_splits = {child: split for name, split in splits.items() for child in child_ids[name]}
    child_splits = dict(sorted({**destination.earlier_children, **child_splits}.items()))
    recordings = [
        {
            **result.place._asdict(),
            "duration_ms": result.duration_ms if result.timed_on_media else None,
            "fingerprint": result.fingerprint if result.timed_on_media else None,
            "split": splits.get(result.place.recording_id),
        }
        for result in results
    ]
    tables = {
        "recordings": [pa.Table.from_pylist(recordings, SCHEMAS["recordings"])],
        "utterances": (result.utterances for result in results),
        "clips": (
            _set(clips[name], "split", pa.repeat(splits[name], len(clips[name]))) for name in clips if name in splits
        ),
        "children": [pa.table([list(child_splits), list(child_splits.values())], schema=SCHEMAS["children"])],
        "left_out": [left_out_table(sorted(skipped, key=lambda row: row[:3])), *(r.left_out for r in results)],
    }
    return Assembled(write_release(destination.folder, destination.version, info, tables), results, children)


def _with_children(result: Result, children: Sequence[str], overrides: Mapping[str, str]) -> tuple[pa.Table, list[str]]:
    """The clips with their child ids, and every child who is in the recording. A table's own ids stand."""
    given = result.clips["child_id"]
    speakers = pc.unique(result.clips["speaker"])
    ids = pa.array([child_of(children, speaker, result.children) for speaker in speakers.to_pylist()])
    derived = ids.take(pc.index_in(result.clips["speaker"], speakers))
    column = derived if children[0] in overrides.values() else pc.if_else(pc.equal(given, ""), derived, given)
    named = pc.unique(column).to_pylist()
    ours = pc.any(pc.equal(column, derived)).as_py() or known_corpus(result.place.corpus)
    return _set(result.clips, "child_id", column), list(dict.fromkeys([*named, *(children if ours else ())]))


def _set(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), table.schema.field(name), column)


def _ms_by_band(clips: pa.Table) -> dict[str, int]:
    lengths = pc.subtract(clips["end_ms"], clips["start_ms"])
    totals: Counter[str] = Counter()
    for age in pc.unique(clips["age_months"]).to_pylist():
        chosen = pc.is_null(clips["age_months"]) if age is None else pc.equal(clips["age_months"], age)
        totals[age_band(age)] += pc.sum(lengths.filter(chosen)).as_py()
    return totals
