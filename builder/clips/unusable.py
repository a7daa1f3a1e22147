"""Refusing the clips that the user's media cannot give, or going on without them."""

from collections.abc import Sequence
from enum import Enum

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.cutting import BlankClip
from childes_aligned.builder.clips.rows import clip_name
from childes_aligned.builder.clips.tables import hours, is_among
from childes_aligned.builder.media.checking import Media
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, MediaError, listing, warn
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import MediaStatus

SKIP_ADVICE = "\nTo go on with the others, pass skip_missing=True (--skip-missing)."


class OnFault(Enum):
    """What to do about media that are missing or faulty."""

    SKIP = "go on without them, and warn"
    REFUSE = "raise an error that tells the user how to skip them"
    ALWAYS_REFUSE = "raise an error, in a command that cannot skip them"

    @classmethod
    def of(cls, skip_missing: bool) -> "OnFault":
        return cls.SKIP if skip_missing else cls.REFUSE


def mention_manual_edits(release: Release) -> None:
    if count := release.making.manual_edit:
        names = release.left_out.filter(pc.field("reason") == Reason.MANUAL_EDIT)["detail"].to_pylist()
        warn(
            f"{count} located clips were edited by hand, so times cannot give them. "
            f"They are not included; their audio is in the folder that locate wrote beside the release:{listing(names)}"
        )


def require_work_done(media: Sequence[Media]) -> None:
    """A defect or a dead worker is no fault of the media, so `skip_missing` does not pass over it."""
    if unfinished := [item for item in media if item.status in (MediaStatus.DEFECT, MediaStatus.FAILED)]:
        kind = DefectError if any(item.status == MediaStatus.DEFECT for item in unfinished) else ChildesAlignedError
        lines = listing([f"{item.recording_id}: {item.detail}" for item in unfinished], 3)
        raise kind(f"The work failed on {len(unfinished)} of {len(media)} recordings:{lines}")


def with_usable_media(clips: pa.Table, media: Sequence[Media], on_fault: OnFault) -> pa.Table:
    """The clips of the recordings whose media are usable."""
    require_work_done(media)
    faulty = sorted((item for item in media if not item.usable), key=lambda item: item.status == MediaStatus.MISSING)
    if not faulty:
        return clips
    kept = clips.filter(~is_among("recording_id", [item.recording_id for item in faulty]))
    lines = listing([str(item) for item in faulty])
    problem = f"{len(faulty)} of {len(media)} recordings have no usable media; `childes-aligned check` lists them all:"
    _refuse_unless_skipping(problem + lines, faulty[0].status, kept, on_fault)
    warn(
        f"Left out {len(clips) - len(kept):,} clips ({hours(clips) - hours(kept):.2f} h) of {len(faulty)} recordings "
        f"with no usable media:{lines}"
    )
    return kept


def without_blank_clips(clips: pa.Table, blank: Sequence[BlankClip], on_fault: OnFault) -> pa.Table:
    """The clips that are not digital silence."""
    if not blank:
        return clips
    names = pc.binary_join_element_wise(
        clips["recording_id"], clips["start_ms"].cast(pa.string()), clips["end_ms"].cast(pa.string()), "_"
    )
    blank_names = pa.array([clip_name(clip.recording_id, clip.span) for clip in blank])
    kept = clips.filter(pc.invert(pc.is_in(names, blank_names)))
    count = len(clips) - len(kept)
    lines = listing([clip.detail for clip in blank])
    _refuse_unless_skipping(f"{count:,} clips have no sound:{lines}", MediaStatus.BLANK, kept, on_fault)
    warn(f"Left out {count:,} clips that have no sound:{lines}")
    return kept


def _refuse_unless_skipping(problem: str, status: MediaStatus, kept: pa.Table, on_fault: OnFault) -> None:
    if not len(kept) or on_fault is OnFault.ALWAYS_REFUSE:
        raise MediaError(problem, status)
    if on_fault is OnFault.REFUSE:
        raise MediaError(problem + SKIP_ADVICE, status)
