"""What becomes of each clip, once its candidates are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from childes_aligned.curation.locate.matching import Candidate, Query, choose
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.schema import MANUAL_EDIT

RECUT_SCORE = {"automatic": 0.8, "hand-made": 0.95}


@dataclass(frozen=True)
class Trace:
    """`match` is located, matched, matched_probable or unmatched. `outcome` is recut, manual_edit, copy or dropped."""

    clip: str
    match: str = "unmatched"
    outcome: str = "dropped"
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


def traced(
    trace: Trace, query: Query, candidates: Sequence[Candidate], least: float, automatic: bool
) -> tuple[Trace, Candidate | None]:
    trace = replace(trace, duration_ms=query.duration_ms, bandwidth_hz=query.bandwidth_hz)
    if not (chosen := choose(candidates)):
        best = max(candidates, key=lambda candidate: candidate.score, default=None)
        if trace.match != "located" or best is None or best.score < RECUT_SCORE["automatic"]:
            return replace(trace, match="unmatched", score=best and best.score), None
        chosen = "located", best
    match, found = chosen
    outcome = "recut" if found.score >= least and not found.spliced else "dropped" if automatic else MANUAL_EDIT
    match = "located" if trace.match == "located" else match
    return replace(
        trace,
        match=match,
        outcome=outcome,
        offset_ms=found.offset_ms,
        score=found.score,
        window_score=found.window_score,
    ), found


def without_copies(traces: Sequence[Trace]) -> list[Trace]:
    """Of clips that are mostly the same stretch, one that can be cut again stays, and then the longest."""
    kept: list[Trace] = []
    for trace in sorted(traces, key=lambda t: (t.outcome != "recut", -t.span.duration_ms, t.clip)):
        same = (
            2 * t.span.overlap_ms(trace.span) > min(t.span.duration_ms, trace.span.duration_ms)
            for t in kept
            if t.outcome in ("recut", MANUAL_EDIT)
        )
        kept.append(replace(trace, outcome="copy") if trace.outcome != "dropped" and any(same) else trace)
    return sorted(kept, key=lambda trace: (trace.span, trace.clip))
