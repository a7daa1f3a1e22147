"""Choosing clips on the timestamps table, before any is cut."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import NO_CLIPS, is_among
from childes_aligned.metadata.children.places import comparable_name
from childes_aligned.metadata.errors import UsageError, warn
from childes_aligned.metadata.ranges import NOT_NEGATIVE, SHARE
from childes_aligned.metadata.transcripts.selection import ALL, Names, as_names, language_codes, speaker_key

_MOST_LISTED = 60


@dataclass(frozen=True)
class Filters:
    """Bounds are inclusive. A clip whose age or confidence is unknown fails a bound on it."""

    corpora: Names | None = None
    min_age_months: float | None = None
    max_age_months: float | None = None
    min_duration_ms: int | None = None
    max_duration_ms: int | None = None
    min_confidence: float | None = None
    skip_overlap: bool = False
    speakers: Names | None = None  # roles or speaker codes
    languages: Names | None = None
    children: Names | None = None  # child ids

    def __post_init__(self) -> None:
        for name in ("min_age_months", "max_age_months", "min_duration_ms", "max_duration_ms", "min_confidence"):
            if (bound := getattr(self, name)) not in (None, math.inf):
                (SHARE if name == "min_confidence" else NOT_NEGATIVE).check(name, bound)

    def apply(self, clips: pa.Table) -> pa.Table:
        keep = pc.scalar(True)
        if self.corpora is not None:
            keep &= _has_one_of(clips, "corpus", ["corpus"], as_names(self.corpora))
        if self.children is not None:
            keep &= _has_one_of(clips, "child", ["child_id"], as_names(self.children))
        if self.speakers is not None and ALL not in map(speaker_key, as_names(self.speakers)):
            keep &= _has_one_of(
                clips, "speaker", ["role", "speaker"], as_names(self.speakers), speaker_key, is_lenient=True
            )
        if self.languages is not None and ALL not in (languages := language_codes(self.languages)):
            keep &= _has_one_of(clips, "language", ["language"], languages, is_lenient=True)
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


def _has_one_of(
    clips: pa.Table,
    noun: str,
    columns: Sequence[str],
    names: Sequence[str],
    key: Callable[[str], str] = comparable_name,
    is_lenient: bool = False,
) -> pc.Expression:
    """Whether one of these columns holds one of the names. A name that no clip has is likely a slip, and is refused.

    If `is_lenient`, as for roles that not every release has, it only gets a warning while another name is there.
    """
    present = {column: pc.unique(clips[column].drop_null()).to_pylist() for column in columns}
    values = sorted({value for own in present.values() for value in own})
    known = set(map(key, values))
    if unknown := [name for name in names if key(name) not in known]:
        more = f" and {len(values) - _MOST_LISTED:,} more" if len(values) > _MOST_LISTED else ""
        problem = f"No {noun} {', '.join(unknown)}. There are: {', '.join(values[:_MOST_LISTED])}{more}."
        if not is_lenient or len(unknown) == len(names):
            raise UsageError(problem)
        warn(problem)
    wanted = set(map(key, names))
    found = pc.scalar(False)
    for column, own in present.items():
        found |= is_among(column, [value for value in own if key(value) in wanted])
    return found
