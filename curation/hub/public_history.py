"""The part of a release's history that may leave the machine: keys and times, and no text."""

from collections.abc import Collection

from childes_aligned.curation.history.edits import Edit
from childes_aligned.curation.history.lineage import Lineage
from childes_aligned.curation.history.lines import Lines
from childes_aligned.curation.history.past import PastRecording, read_past
from childes_aligned.metadata.errors import listing, warn
from childes_aligned.metadata.release.reading import Release


def whole_past(release: Release, earlier: Release | None) -> list[PastRecording]:
    """The release's history, with whatever the repository remembers and the release does not."""
    own = [past for past in read_past(release) if past.path and (past.split or past.edits)]
    if earlier is None:
        return own
    lineage = Lineage(read_past(earlier), [past.present for past in own])
    forgotten = {
        past.recording_id: edits for past in own if not past.edits and (edits := lineage.edits(past.recording_id))
    }
    if forgotten:
        warn(
            "The repository has listeners' edits that this release does not apply. They are kept for a version that is "
            f"made with --previous and the repository's name:{listing(sorted(forgotten))}"
        )
    return [
        *(past._replace(edits=past.edits or forgotten.get(past.recording_id, ())) for past in own),
        *lineage.absent(),
    ]


def public_past(past: PastRecording, public_ids: Collection[str]) -> PastRecording:
    edits = (
        Edit(
            utterance_index=edit.utterance_index,
            text=None,
            verdict=edit.verdict,
            span=edit.span,
            lines=Lines(edit.lines.timed, None, edit.lines.whole),
            duration_ms=edit.duration_ms,
            is_dormant=edit.is_dormant,
        )
        for edit in past.edits
        if edit.lines
    )
    return PastRecording(
        recording_id=past.recording_id if past.recording_id in public_ids else "",
        path=past.path,
        names=past.names,
        former_names=past.former_names,
        signature=past.signature.public(),
        split=past.split,
        named_child=past.named_child,
        edits=tuple(edits),
    )
