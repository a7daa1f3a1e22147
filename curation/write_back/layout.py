"""Giving every line a place on its tier, where nothing may overlap and nothing may be without times."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from childes_aligned.metadata.records import Span, Word

UNRESOLVED_LABEL = "unresolved"
_SHORTEST_MS = 10
_GUESS_MS = 1000  # the length of a line that has no times, if there is room
_CRAMPED_MS = 200  # and if there is none


class Item(NamedTuple):
    tier: str
    span: Span | None  # from the release
    old_span: Span | None  # from the transcript


def lay_out(items: Sequence[Item], duration_ms: int | None) -> list[Span]:
    """A span for each item. One with no times keeps its old ones if they fit, or else goes between its neighbours."""
    spans = _with_guesses(items, duration_ms)
    tiers: dict[str, list[int]] = defaultdict(list)
    for number, item in enumerate(items):
        tiers[item.tier].append(number)
    for numbers in tiers.values():
        timed = _apart(sorted(span for number in numbers if (span := items[number].span)))
        for number in numbers:
            if items[number].span is None:
                spans[number] = _outside(spans[number], timed)
        in_order = sorted(numbers, key=lambda number: (spans[number].start_ms, number))
        for number, span in zip(in_order, _apart([spans[number] for number in in_order]), strict=True):
            spans[number] = span
    return spans


def count_changed(items: Sequence[Item], spans: Sequence[Span]) -> int:
    return sum(item.span not in (None, span) for item, span in zip(items, spans, strict=True))


def inside(span: Span, pieces: Iterable[Word]) -> list[Word]:
    """A line's words or phones, as far as they lie within its span and after each other."""
    kept: list[Word] = []
    for text, start, end in pieces:
        start = max(start, kept[-1].end_ms if kept else span.start_ms)
        end = min(end, span.end_ms)
        if start < end:
            kept.append(Word(text, start, end))
    return kept


def _with_guesses(items: Sequence[Item], duration_ms: int | None) -> list[Span]:
    spans: list[Span] = []
    for is_timed, group in groupby(items, lambda item: item.span is not None):
        run = list(group)
        if is_timed:
            spans += [item.span for item in run if item.span]
            continue
        before = spans[-1] if spans else Span(0, 0)
        following = len(spans) + len(run)
        after = items[following].span if following < len(items) else None
        limit_ms = after.start_ms if after else duration_ms
        old = [item.old_span for item in run if item.old_span and item.old_span.duration_ms > 0]
        starts = [before.start_ms, *(span.start_ms for span in old), *([] if limit_ms is None else [limit_ms])]
        spans += old if len(old) == len(run) and starts == sorted(starts) else _spread(len(run), before, limit_ms)
    return spans


def _spread(count: int, before: Span, limit_ms: int | None) -> list[Span]:
    """So many spans, evenly placed between one line and the start of the next."""
    first = before.end_ms
    last = first + 2 * _GUESS_MS * count if limit_ms is None else limit_ms
    if last - first < _CRAMPED_MS * count:
        first = max(before.start_ms + 1, last - _CRAMPED_MS * count)
        last = max(last, first + _SHORTEST_MS * count)
    step = (last - first) / count
    length = max(_SHORTEST_MS, min(_GUESS_MS, round(0.8 * step)))
    starts = [round(first + step * number + (step - length) / 2) for number in range(count)]
    return [Span(start, start + length) for start in starts]


def _outside(guess: Span, timed: Sequence[Span]) -> Span:
    """A guess that starts inside a timed line moves to that line's end or, with no room there, just before it."""
    following = bisect_right(timed, guess.start_ms, key=lambda span: span.start_ms)
    start_ms = max(guess.start_ms, timed[following - 1].end_ms if following else 0)
    if following < len(timed):
        start_ms = max(0, min(start_ms, timed[following].start_ms - _SHORTEST_MS))
    return Span(start_ms, max(guess.end_ms, start_ms + _SHORTEST_MS))


def _apart(spans: Sequence[Span]) -> list[Span]:
    """Of two spans that overlap, the earlier is cut short. They are given in order of their starts."""
    apart: list[Span] = []
    for start, end in spans:
        if apart and start < apart[-1].end_ms:
            start = max(start, min(apart[-1].end_ms, apart[-1].start_ms + _SHORTEST_MS))
            apart[-1] = Span(apart[-1].start_ms, start)
        apart.append(Span(start, end if end > start else start + _SHORTEST_MS))
    return apart
