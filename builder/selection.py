"""Choosing clips on the timestamps table, before any is cut, and pairing them with usable media."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ..metadata.errors import MediaError, UsageError, listing, warn
from ..metadata.files import digest
from ..metadata.records import Span
from ..metadata.release import Release
from ..metadata.schema import MANUAL_EDIT
from .checking import Media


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
            (pc.field("confidence"), self.min_confidence, None),
        ):
            keep = keep if low is None else keep & (value >= low)
            keep = keep if high is None else keep & (value <= high)
        if self.skip_overlap:
            keep &= ~pc.coalesce(pc.field("overlap"), pc.scalar(False))
        chosen = clips.filter(keep)
        if not len(chosen):
            given = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if value not in (None, False))
            raise UsageError(f"No clip passes the filters {given}." if given else "The release has no clips.")
        return chosen


def of_configs(clips: pa.Table, configs: Sequence[str]) -> pa.Table:
    present = sorted(pc.unique(clips["config"]).to_pylist())
    if unknown := [name for name in configs if name not in present]:
        raise UsageError(f"The release has no config {unknown[0]!r}. It has: {', '.join(present) or 'no clips'}.")
    return clips.filter(pc.field("config").isin(configs))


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


def with_usable_media(clips: pa.Table, media: Sequence[Media], skip_missing: bool | None) -> pa.Table:
    """Refuse media that are missing or faulty or, if asked to, go on without them and say so. None: no such option."""
    faulty = sorted((item for item in media if not item.usable), key=lambda item: item.status == "missing")
    if not faulty:
        return clips
    kept = clips.filter(~pc.field("recording_id").isin([item.recording_id for item in faulty]))
    lines = listing([str(item) for item in faulty])
    if not skip_missing or not len(kept):
        advice = (
            "\nTo go on with the others, pass skip_missing=True (--skip-missing)."
            if len(kept) and skip_missing is False
            else ""
        )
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
