"""Choosing clips on the timestamps table, before any is cut, and pairing them with usable media."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.recording import BLANK
from childes_aligned.builder.clips.cutting import BlankClip
from childes_aligned.builder.clips.rows import clip_name
from childes_aligned.builder.media.checking import Media
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, MediaError, UsageError, listing, warn
from childes_aligned.metadata.ranges import NOT_NEGATIVE, SHARE
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import MANUAL_EDIT
from childes_aligned.metadata.storage.files import digest

SKIP_ADVICE = "\nTo go on with the others, pass skip_missing=True (--skip-missing)."
NO_CLIPS = "The release has no clips. Its left_out.parquet says why each line or recording gave none."


@dataclass(frozen=True)
class Filters:
    """Bounds are inclusive. A clip whose age or confidence is unknown fails a bound on it."""

    corpora: Sequence[str] | str | None = None
    min_age_months: float | None = None
    max_age_months: float | None = None
    min_duration_ms: int | None = None
    max_duration_ms: int | None = None
    min_confidence: float | None = None
    skip_overlap: bool = False

    def __post_init__(self) -> None:
        for name in ("min_age_months", "max_age_months", "min_duration_ms", "max_duration_ms", "min_confidence"):
            if (bound := getattr(self, name)) not in (None, math.inf):
                (SHARE if name == "min_confidence" else NOT_NEGATIVE).check(name, bound)

    def apply(self, clips: pa.Table) -> pa.Table:
        keep = pc.scalar(True)
        if self.corpora is not None:
            names = self.corpora.split(",") if isinstance(self.corpora, str) else self.corpora
            present = {name.lower(): name for name in pc.unique(clips["corpus"]).to_pylist()}
            wanted = [name.strip().lower() for name in names]
            if unknown := sorted(set(wanted) - set(present)):
                raise UsageError(f"No corpus {', '.join(unknown)}. There are: {', '.join(sorted(present.values()))}.")
            keep &= pc.utf8_lower(pc.field("corpus")).isin(wanted)
        for value, low, high in (
            (pc.field("age_months"), self.min_age_months, self.max_age_months),
            (pc.field("end_ms") - pc.field("start_ms"), self.min_duration_ms, self.max_duration_ms),
            # Confidence is stored in 32 bits, where 0.9 is a little less than it is in 64.
            (pc.field("confidence"), self.min_confidence and float(np.float32(self.min_confidence)), None),
        ):
            keep = keep if low is None else keep & (value >= low)
            keep = keep if high is None else keep & (value <= high)
        if self.skip_overlap:
            keep &= ~pc.coalesce(pc.field("overlap"), pc.scalar(False))
        chosen = clips.filter(keep)
        if not len(chosen):
            given = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if value not in (None, False))
            raise UsageError(f"No clip passes the filters {given}." if given else NO_CLIPS)
        return chosen


def of_configs(clips: pa.Table, configs: Sequence[str]) -> pa.Table:
    present = sorted(pc.unique(clips["config"]).to_pylist())
    if configs and not present:
        raise UsageError(NO_CLIPS)
    if unknown := [name for name in configs if name not in present]:
        raise UsageError(f"The release has no config {unknown[0]!r}. It has: {', '.join(present)}.")
    return clips.filter(is_among("config", configs))


def is_among(column: str, values: Iterable[str]) -> pc.Expression:
    """The type is stated, because Arrow cannot infer one from an empty list."""
    return pc.field(column).isin(pa.array(list(values), pa.string()))


def in_order(clips: pa.Table) -> pa.Table:
    return clips.sort_by([(name, "ascending") for name in ("recording_id", "start_ms", "end_ms", "clip_id")])


def spans_by_recording(clips: pa.Table) -> dict[str, list[Span]]:
    """The distinct spans of each recording, in order."""
    spans: dict[str, set[Span]] = {}
    for name, start, end in zip(*(clips[c].to_pylist() for c in ("recording_id", "start_ms", "end_ms")), strict=True):
        spans.setdefault(name, set()).add(Span(start, end))
    return {name: sorted(found) for name, found in spans.items()}


def hours(clips: pa.Table) -> float:
    return float(pc.sum(pc.subtract(clips["end_ms"], clips["start_ms"])).as_py() or 0) / 3_600_000


def table_digest(table: pa.Table) -> str:
    """A key of the values alone, however they lie in memory."""
    return digest(
        table.column_names, *(digest(batch.to_pydict()) for batch in table.combine_chunks().to_batches(10_000))
    )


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
