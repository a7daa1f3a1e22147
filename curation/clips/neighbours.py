"""Asking quickly which of a recording's spans lie near a given one."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from childes_aligned.metadata.records import MAX_RECORDING_MS, Span


class Neighbours:
    """Spans in any order, overlapping or not."""

    def __init__(self, spans: Sequence[Span]) -> None:
        by_start = sorted(spans)
        by_end = sorted(spans, key=lambda span: span.end_ms)
        self._starts = [span.start_ms for span in by_start]
        self._ends = [span.end_ms for span in by_end]
        # Item n is the latest end among the first n spans to start.
        self._latest_end = [0, *accumulate((span.end_ms for span in by_start), max)]
        # Item n is the earliest start among all but the first n spans to end.
        self._earliest_start = [MAX_RECORDING_MS, *accumulate((span.start_ms for span in reversed(by_end)), min)][::-1]

    def room_around(self, span: Span) -> Span:
        """How far a span can grow before it takes in more of any other."""
        before = self._latest_end[bisect_left(self._starts, span.start_ms)]
        after = self._earliest_start[bisect_right(self._ends, span.end_ms)]
        return Span(min(before, span.start_ms), max(after, span.end_ms))

    def reach_into(self, span: Span, margin_ms: int) -> bool:
        """Whether any span reaches more than `margin_ms` into this one."""
        return self._latest_end[bisect_left(self._starts, span.end_ms - margin_ms)] > span.start_ms + margin_ms
