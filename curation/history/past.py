"""The recordings that a release remembers, which are the rows of `history.parquet`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.media.landmarks import Landmarks
from childes_aligned.curation.history.edits import Edit, Edits, EditVerdict, edit_of_row
from childes_aligned.curation.history.lines import Lines, stored_lines
from childes_aligned.curation.history.signatures import Signature
from childes_aligned.metadata.children.places import below_corpus, comparable_name, place_of
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import SPLITS, Place, Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import SCHEMAS
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.digests import digest


class PastRecording(NamedTuple):
    recording_id: str
    path: str | None = None  # a key of its place in its corpus. None if only a file of edits has named the recording
    names: tuple[str, ...] = ()  # keys of its place and its children, each of which is pinned to its split
    former_names: tuple[str, ...] = ()  # those from before it was renamed
    signature: Signature = Signature()
    split: str | None = None
    named_child: str | None = None  # the child id that the user gave it
    edits: Edits = ()


def child_key(child_id: str) -> str:
    return digest("child", comparable_name(child_id))


def path_key(place: Place) -> str:
    return digest("path", comparable_name(place.corpus), comparable_name(below_corpus(place)))


def read_past(release: Release) -> list[PastRecording]:
    if not release.path_of("history.parquet").exists():
        return _from_other_tables(release)
    try:
        return [_from_row(row) for row in release.read("history").to_pylist()]
    except (TypeError, ValueError) as error:
        raise ReleaseError(f"{release.folder / 'history.parquet'} is malformed: {error}") from error


def history_table(past: Iterable[PastRecording]) -> pa.Table:
    in_order = sorted(past, key=lambda recording: (recording.recording_id, recording.path or ""))
    return pa.Table.from_pylist([_row(recording) for recording in in_order], SCHEMAS["history"])


def _row(recording: PastRecording) -> dict[str, Any]:
    landmarks = recording.signature.landmarks
    edits = [
        {**edit._asdict(), **(edit.span._asdict() if edit.span else {}), "lines": edit.lines and edit.lines._asdict()}
        for edit in recording.edits
    ]
    return {
        **recording._asdict(),
        "keys": recording.signature.keys,
        "weak_keys": recording.signature.weak_keys,
        "duration_ms": landmarks.duration_ms if landmarks else None,
        "landmarks": landmarks.peaks if landmarks else None,
        "edits": edits,
    }


def _from_row(row: Mapping[str, Any]) -> PastRecording:
    if row["split"] not in (None, *SPLITS):
        raise ValueError(f"{row['split']!r} is no split")
    landmarks = None if row["landmarks"] is None else Landmarks(int(row["duration_ms"]), row["landmarks"])
    edits = (
        Edit(
            utterance_index=int(edit["utterance_index"]),
            text=edit["text"],
            verdict=EditVerdict(edit["verdict"]),
            span=None if edit["start_ms"] is None else Span(edit["start_ms"], int(edit["end_ms"])),
            lines=edit["lines"] and Lines(**edit["lines"]),
            duration_ms=edit["duration_ms"],
            saved_at=edit["saved_at"],
            origin=edit["origin"],
            is_dormant=edit["is_dormant"],
        )
        for edit in row["edits"] or ()
    )
    return PastRecording(
        recording_id=row["recording_id"],
        path=row["path"],
        names=tuple(row["names"]),
        former_names=tuple(row["former_names"]),
        signature=Signature(tuple(row["keys"]), tuple(row["weak_keys"]), landmarks),
        split=row["split"],
        named_child=row["named_child"],
        edits=tuple(edits),
    )


def _from_other_tables(release: Release) -> list[PastRecording]:
    """A release of version 0.1 has no history, but its other tables hold most of what one would."""
    children: dict[str, set[str]] = defaultdict(set)
    ages: dict[str, set[str | None]] = defaultdict(set)
    for row in release.clips.group_by(["recording_id", "child_id", "child_age"]).aggregate([]).to_pylist():
        children[row["recording_id"]].add(row["child_id"])
        ages[row["recording_id"]].add(row["child_age"])
    recordings = release.recordings.to_pylist()
    edits = _applied_edits(release)
    unheard = [row["recording_id"] for row in recordings if not row["fingerprint"]]
    lines = stored_lines(release, unheard)
    past = []
    for row in recordings:
        name = row["recording_id"]
        if row["fingerprint"]:
            signature = Signature().with_audio(row["duration_ms"], row["fingerprint"], None)
        else:
            signature = Signature.of([(text, bullet) for _, text, bullet in lines.get(name, ())], ages[name])
        # That version could take folders above the root into the path, so the path is also worked out afresh.
        stored = release.places[name]
        afresh = place_of(name, declared=stored.corpus)
        paths = [path_key(stored)] if stored.collection else [path_key(afresh), path_key(stored)]
        own = sorted(children[name])
        is_named = bool(own) and own[0].partition("/")[0] != stored.corpus
        names = (*paths, *map(child_key, own))
        past.append(
            PastRecording(
                name, paths[0], names, (), signature, row["split"], own[0] if is_named else None, edits.get(name, ())
            )
        )
    return past


def _applied_edits(release: Release) -> dict[str, Edits]:
    accepted = release.read("utterances", pc.field("status") == LineStatus.REVIEWED).to_pylist()
    rejected = release.left_out.filter(pc.field("reason") == Reason.REJECTED).to_pylist()
    rows = [row | {"verdict": EditVerdict.ACCEPT} for row in accepted]
    rows += [row | {"verdict": EditVerdict.REJECT} for row in rejected]
    lines = stored_lines(release, {row["recording_id"] for row in rows})
    versions = {name: Lines.of(own) for name, own in lines.items()}
    edits: dict[str, list[Edit]] = defaultdict(list)
    for row in rows:
        name = row["recording_id"]
        _, text, _ = lines[name][row["utterance_index"]]
        edit = edit_of_row({**row, "text": text, "duration_ms": None}, None)
        edits[name].append(edit._replace(lines=versions[name]))
    return {name: tuple(own) for name, own in edits.items()}
