"""Choosing clips on the timestamps table, before any is cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import NO_CLIPS
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.ranges import NOT_NEGATIVE, SHARE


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
