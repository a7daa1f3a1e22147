"""Refusing the clips that the user's media cannot give, or going on without them."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.recording import BLANK
from childes_aligned.builder.clips.cutting import BlankClip
from childes_aligned.builder.clips.rows import clip_name
from childes_aligned.builder.clips.tables import hours, is_among
from childes_aligned.builder.media.checking import Media
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, MediaError, listing, warn
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import MANUAL_EDIT

SKIP_ADVICE = "\nTo go on with the others, pass skip_missing=True (--skip-missing)."


def mention_manual_edits(release: Release) -> None:
    if release.info.get(MANUAL_EDIT):
        names = release.left_out.filter(pc.field("reason") == MANUAL_EDIT)["detail"].to_pylist()
        warn(
            f"{release.info[MANUAL_EDIT]} located clips were edited by hand, so times cannot give them. "
            f"They are not included; their audio is in the folder that locate wrote beside the release:{listing(names)}"
        )


def require_work_done(media: Sequence[Media]) -> None:
    """A defect or a dead worker is no fault of the media, so `skip_missing` does not pass over it."""
    if unfinished := [item for item in media if item.status in ("defect", "failed")]:
        kind = DefectError if any(item.status == "defect" for item in unfinished) else ChildesAlignedError
        lines = listing([f"{item.recording_id}: {item.detail}" for item in unfinished], 3)
        raise kind(f"The work failed on {len(unfinished)} of {len(media)} recordings:{lines}")


def with_usable_media(clips: pa.Table, media: Sequence[Media], skip_missing: bool | None) -> pa.Table:
    """Refuse media that are missing or faulty or, if asked to, go on without them and say so. None: no such option."""
    require_work_done(media)
    faulty = sorted((item for item in media if not item.usable), key=lambda item: item.status == "missing")
    if not faulty:
        return clips
    kept = clips.filter(~is_among("recording_id", [item.recording_id for item in faulty]))
    lines = listing([str(item) for item in faulty])
    if not skip_missing or not len(kept):
        advice = SKIP_ADVICE if len(kept) and skip_missing is False else ""
        raise MediaError(
            f"{len(faulty)} of {len(media)} recordings have no usable media; `childes-aligned check` lists them all:"
            f"{lines}{advice}",
            faulty[0].status,
        )
    warn(
        f"Left out {len(clips) - len(kept):,} clips ({hours(clips) - hours(kept):.2f} h) of {len(faulty)} recordings "
        f"with no usable media:{lines}"
    )
    return kept


def without_blank_clips(clips: pa.Table, blank: Sequence[BlankClip], skip_missing: bool | None) -> pa.Table:
    """Refuse clips that are digital silence or, if asked to, go on without just those clips and say so."""
    if not blank:
        return clips
    names = pc.binary_join_element_wise(
        clips["recording_id"], clips["start_ms"].cast(pa.string()), clips["end_ms"].cast(pa.string()), "_"
    )
    blank_names = pa.array([clip_name(clip.recording_id, clip.span) for clip in blank])
    kept = clips.filter(pc.invert(pc.is_in(names, blank_names)))
    lines = listing([clip.detail for clip in blank])
    if not skip_missing or not len(kept):
        advice = SKIP_ADVICE if len(kept) and skip_missing is False else ""
        raise MediaError(f"{len(clips) - len(kept):,} clips have no sound:{lines}{advice}", BLANK)
    warn(f"Left out {len(clips) - len(kept):,} clips that have no sound:{lines}")
    return kept
