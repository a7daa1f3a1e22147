"""The part of a release's history that may leave the machine: keys and times, and no text."""

from collections.abc import Collection

from childes_aligned.curation.history.edits import Edit
from childes_aligned.curation.history.lineage import lineage_between
from childes_aligned.curation.history.lines import Lines
from childes_aligned.curation.history.past import PastRecording, read_past
from childes_aligned.metadata.errors import listing, warn
from childes_aligned.metadata.release.reading import Release


def whole_past(release: Release, earlier: Release | None) -> list[PastRecording]:
    """The release's history, with whatever the repository remembers and the release does not."""
    own = [past for past in read_past(release) if past.path and (past.split or past.edits)]
    if earlier is None:
        return own
    lineage = lineage_between(read_past(earlier), own)
    merged = [past._replace(edits=past.edits or lineage.edits(str(number))) for number, past in enumerate(own)]
    if forgotten := [
        new.recording_id for new, past in zip(merged, own, strict=True) if _is_live(new) and not past.edits
    ]:
        warn(
            "The repository has listeners' edits that this release does not apply. They are kept for a version that is "
            f"made with --previous and the repository's name:{listing(forgotten)}"
        )
    return [*merged, *lineage.absent()]


def _is_live(past: PastRecording) -> bool:
    return any(not edit.is_dormant for edit in past.edits)


def public_past(past: PastRecording, public_ids: Collection[str]) -> PastRecording:
    edits = (
        Edit(
            utterance_index=edit.utterance_index,
            text=None,
            verdict=edit.verdict,
            span=edit.span,
            lines=Lines(edit.lines.timed, None, edit.lines.whole),
            duration_ms=edit.duration_ms,
            saved_at=edit.saved_at,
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
