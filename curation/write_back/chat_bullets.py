"""Which times CHAT allows as bullets: starts never go back, and a speaker overlaps themself by at most 500 ms."""

from bisect import bisect_right
from collections.abc import Sequence

from childes_aligned.metadata.records import Span

_SELF_OVERLAP_MS = 500


def valid_bullets(speakers: Sequence[str], spans: Sequence[Span | None]) -> list[Span | None]:
    """As many of the spans as can stay. A line that runs too far into its speaker's next is cut where that starts."""
    bullets: list[Span | None] = [None] * len(spans)
    latest: dict[str, tuple[int, Span]] = {}
    for line, span in _in_order([(line, span) for line, span in enumerate(spans) if span]):
        if speakers[line] in latest:
            earlier_line, earlier = latest[speakers[line]]
            if earlier.end_ms - span.start_ms > _SELF_OVERLAP_MS:
                if earlier.start_ms == span.start_ms:
                    continue
                bullets[earlier_line] = Span(earlier.start_ms, span.start_ms)
        bullets[line] = span
        latest[speakers[line]] = (line, span)
    return bullets


def _in_order(lines: Sequence[tuple[int, Span]]) -> list[tuple[int, Span]]:
    """The longest subsequence whose starts never go back."""
    ends: list[int] = []  # for each length, the position of the last item of the best subsequence of that length
    previous: list[int | None] = []
    for position, (_, span) in enumerate(lines):
        length = bisect_right(ends, span.start_ms, key=lambda end: lines[end][1].start_ms)
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [position]
    kept = []
    last = ends[-1] if ends else None
    while last is not None:
        kept.append(lines[last])
        last = previous[last]
    return kept[::-1]
