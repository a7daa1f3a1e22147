"""What becomes of each clip, once its candidates are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from childes_aligned.curation.locate.matching import Candidate, MatchKind, Query, choose
from childes_aligned.metadata.records import Span

# The least score at which a clip is cut again from its recording.
RECUT_SCORE_AUTOMATIC = 0.8
RECUT_SCORE_HAND_MADE = 0.95


class Fate(StrEnum):
    RECUT = "recut"
    MANUAL_EDIT = "manual_edit"
    COPY = "copy"
    DROPPED = "dropped"

    @property
    def is_kept(self) -> bool:
        return self in (Fate.RECUT, Fate.MANUAL_EDIT)


@dataclass(frozen=True)
class Trace:
    """One clip, and a row of located.parquet."""

    clip: str
    match: MatchKind = MatchKind.UNMATCHED
    outcome: Fate = Fate.DROPPED
    recording_id: str | None = None
    offset_ms: float | None = None
    duration_ms: int | None = None
    score: float | None = None
    window_score: float | None = None
    bandwidth_hz: int | None = None
    label: str = ""
    child_id: str | None = None
    split: str | None = None

    @property
    def span(self) -> Span:
        start = round(self.offset_ms or 0)
        return Span(max(0, start), start + (self.duration_ms or 0))


def recut_score(automatic: bool) -> float:
    return RECUT_SCORE_AUTOMATIC if automatic else RECUT_SCORE_HAND_MADE


def traced(
    trace: Trace, query: Query, candidates: Sequence[Candidate], automatic: bool
) -> tuple[Trace, Candidate | None]:
    """The trace with its match and outcome, and the candidate that won. A trace with one hint comes as LOCATED."""
    trace = replace(trace, duration_ms=query.duration_ms, bandwidth_hz=query.bandwidth_hz)
    is_hinted = trace.match == MatchKind.LOCATED
    best = max(candidates, key=lambda candidate: candidate.score, default=None)
    if chosen := choose(candidates):
        match, found = chosen
    elif is_hinted and best and best.score >= RECUT_SCORE_AUTOMATIC:
        match, found = MatchKind.LOCATED, best
    else:
        return replace(trace, match=MatchKind.UNMATCHED, score=best.score if best else None), None
    if found.score >= recut_score(automatic) and not found.spliced:
        outcome = Fate.RECUT
    else:
        outcome = Fate.DROPPED if automatic else Fate.MANUAL_EDIT
    trace = replace(trace, match=MatchKind.LOCATED if is_hinted else match, outcome=outcome)
    return replace(trace, offset_ms=found.offset_ms, score=found.score, window_score=found.window_score), found


def without_copies(traces: Sequence[Trace]) -> list[Trace]:
    """Of clips that are mostly the same stretch, one that can be cut again stays, and then the longest."""
    done: list[Trace] = []
    for trace in sorted(traces, key=lambda t: (t.outcome != Fate.RECUT, -t.span.duration_ms, t.clip)):
        is_copy = trace.outcome.is_kept and any(t.outcome.is_kept and _same_stretch(t.span, trace.span) for t in done)
        done.append(replace(trace, outcome=Fate.COPY) if is_copy else trace)
    return sorted(done, key=lambda trace: (trace.span, trace.clip))


def _same_stretch(a: Span, b: Span) -> bool:
    return 2 * a.overlap_ms(b) > min(a.duration_ms, b.duration_ms)
