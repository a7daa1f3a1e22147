"""Which release gives each recording of a merge, and what the merged release remembers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from childes_aligned.curation.history.past import PastRecording, child_key, path_key, read_past
from childes_aligned.curation.history.signatures import Signature, copy_groups
from childes_aligned.metadata.children.places import UNKNOWN_CORPUS, comparable_name
from childes_aligned.metadata.errors import ReleaseError, listing, warn
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.release.reading import Release


class Part(NamedTuple):
    release: Release
    name: str  # as the user gave it
    recording_ids: frozenset[str]  # those that it gives


class _Recording(NamedTuple):
    part: int
    place: Place
    signature: Signature


class _Tie(NamedTuple):
    """A child, a path or a sound, and the split that one part has it in."""

    key: str
    part: int
    split: str
    label: str


def parts_of(releases: Sequence[Release], names: Sequence[str]) -> list[Part]:
    """A recording replaces that of an earlier release with the same path or, in one corpus, with the same content."""
    recordings = [own for number, release in enumerate(releases) for own in _recordings(number, release)]
    contents = copy_groups([own.signature for own in recordings])
    bearers: dict[tuple[str, ...], list[int]] = defaultdict(list)
    replaced = set()
    clashes = []
    for number, new in enumerate(recordings):
        by_id = ("id", comparable_name(new.place.recording_id))
        by_path = ("path", path_key(new.place))
        by_content = ("content", comparable_name(new.place.corpus), contents[number])
        for other in {other for key in (by_id, by_path, by_content) for other in bearers[key]}:
            old = recordings[other]
            if old.part == new.part:
                continue
            if contents[other] == contents[number] or _may_be_one(old, new):
                replaced.add(other)
            else:
                clashes.append(f"{new.place.recording_id}, in {names[old.part]} and {names[new.part]}")
        for key in (by_id, by_path, by_content):
            bearers[key].append(number)
    if clashes:
        raise ReleaseError(
            "These are different recordings under one name. Put each release's transcripts in a folder named for its "
            "corpus, and make it again from the folder above. If one release is outdated, leave it out:"
            + listing(clashes)
        )
    if replaced:
        outdated = [f"{recordings[n].place.recording_id} of {names[recordings[n].part]}" for n in sorted(replaced)]
        warn(f"A later release has these {len(outdated):,} recording(s) too, and replaces them:{listing(outdated, 3)}")
    given: list[set[str]] = [set() for _ in releases]
    for number, own in enumerate(recordings):
        if number not in replaced:
            given[own.part].add(own.place.recording_id)
    return [Part(release, name, frozenset(ids)) for release, name, ids in zip(releases, names, given, strict=True)]


def merged_history(parts: Sequence[Part]) -> list[PastRecording]:
    """A row for each recording that any part remembers. The part that gives a recording knows it best."""
    pasts = [read_past(part.release) for part in parts]
    _require_same_splits(parts, pasts)
    rows: dict[str, list[PastRecording]] = defaultdict(list)
    own_rows = {}
    for part, past in zip(parts, pasts, strict=True):
        for row in past:
            rows[row.path or row.recording_id].append(row)
            if row.recording_id in part.recording_ids:
                own_rows[row.path or row.recording_id] = row
    merged = []
    for key, versions in rows.items():
        row = own_rows.get(key, versions[-1])
        with_split = next((own for own in (row, *reversed(versions)) if own.split), row)
        with_edits = next((own for own in (row, *reversed(versions)) if own.edits), row)
        merged.append(row._replace(split=with_split.split, names=with_split.names, edits=with_edits.edits))
    return merged


def _recordings(part: int, release: Release) -> Iterator[_Recording]:
    signatures = {past.recording_id: past.signature for past in read_past(release)}
    for name, place in release.places.items():
        yield _Recording(part, place, signatures.get(name, Signature()))


def _may_be_one(old: _Recording, new: _Recording) -> bool:
    """Whether two recordings that are not known to be copies can be two versions of one, with the transcript changed.

    Outside any corpus, a name such as `visit1` says too little.
    """
    has_audio = old.signature.landmarks and new.signature.landmarks
    return path_key(old.place) == path_key(new.place) and not has_audio and new.place.corpus != UNKNOWN_CORPUS


def _require_same_splits(parts: Sequence[Part], pasts: Sequence[Sequence[PastRecording]]) -> None:
    """Each release is sound in itself, so only what two of them share is compared: a child, a path or a sound."""
    rows = [(number, row) for number, past in enumerate(pasts) for row in past if row.split]
    contents = copy_groups([row.signature for _, row in rows])
    ties: list[_Tie] = []
    for number, part in enumerate(parts):
        children = part.release.clips.group_by(["child_id", "split"]).aggregate([]).to_pylist()
        ties += [_Tie(child_key(row["child_id"]), number, row["split"], row["child_id"]) for row in children]
    for (number, row), content in zip(rows, contents, strict=True):
        label = row.recording_id or "an earlier recording"
        ties += [_Tie(key, number, str(row.split), label) for key in (*row.names, content)]
    first: dict[str, _Tie] = {}
    conflicts: dict[str, str] = {}
    for tie in ties:
        other = first.setdefault(tie.key, tie)
        if other.part != tie.part and other.split != tie.split:
            there, here = (f"{own.label} is in {own.split} in {parts[own.part].name}" for own in (other, tie))
            conflicts.setdefault(tie.key, f"{there}, and {here}")
    if conflicts:
        raise ReleaseError(
            "A child or a recording would be in two splits. Make the later release again, with --fresh and with "
            f"--previous naming the earlier one:{listing(sorted(set(conflicts.values())))}"
        )
