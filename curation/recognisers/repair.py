"""The known faults of recognisers, put right before a word joins a stream."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from childes_aligned.curation.recognisers.protocol import Guess
from childes_aligned.curation.recognisers.windows import FRAME_MS, Window, sounding
from childes_aligned.metadata.records import Span, Word

MOST_REPEATS = 8  # children do say "no no no no no"
_LONGEST_LOOP = 12  # words
_UNTIMED_WORD_S = 0.5
_NEAR_FRAMES = 10


def without_loops(words: Sequence[Guess]) -> list[Guess]:
    """A phrase that is repeated more often than anyone does is kept twice."""
    keys = [word.text.lower().strip(".,!?") for word in words]
    keep = [True] * len(words)
    for period in range(1, _LONGEST_LOOP + 1):
        position = period
        for same, run in groupby(a == b for a, b in zip(keys, keys[period:], strict=False)):
            length = len(list(run))
            if same and length >= period * (MOST_REPEATS if period < 3 else MOST_REPEATS // 2):
                keep[position + period : position + length] = [False] * (length - period)
            position += length
    return [word for word, kept in zip(words, keep, strict=True) if kept]


def placed(words: Sequence[Guess], window: Window) -> list[Word]:
    """A window's words on the recording's clock, less those that lie in silence."""
    span = window.span
    timed = [
        Word(text, span.start_ms + round(1000 * start), span.start_ms + round(1000 * end))
        for text, start, end in _all_timed(words, span.duration_ms / 1000)
    ]
    loud = sounding(window.samples)
    kept = []
    for word in within(timed, span):
        first = (word.start_ms - span.start_ms) // FRAME_MS - _NEAR_FRAMES
        last = (word.end_ms - span.start_ms) // FRAME_MS + _NEAR_FRAMES
        if loud[max(0, first) : last].any():
            kept.append(word)
    return kept


def within(words: Iterable[Word], span: Span) -> list[Word]:
    """Words in order, each at least a frame long and inside the span. One that starts past its end was not said."""
    kept = []
    for text, start, end in words:
        if text.strip() and start <= span.end_ms:
            start = max(span.start_ms, min(start, span.end_ms - FRAME_MS))
            kept.append(Word(text, start, min(span.end_ms, max(end, start + FRAME_MS))))
    return sorted(kept, key=lambda word: word.start_ms)


def _all_timed(words: Sequence[Guess], length_s: float) -> list[tuple[str, float, float]]:
    """Words with no times, as aligners leave numerals, share the gap between their neighbours."""
    timed: list[tuple[str, float, float]] = []
    waiting: list[str] = []
    for number, (text, start, end) in enumerate([*words, Guess("", length_s, length_s)]):
        if start is None or end is None or not math.isfinite(start + end):
            waiting.append(text)
            continue
        if waiting:
            after = timed[-1][2] if timed else 0.0
            each = min(_UNTIMED_WORD_S, max(0.0, start - after) / len(waiting))
            first = after if timed or number == len(words) else start - each * len(waiting)
            timed += [(word, first + n * each, first + (n + 1) * each) for n, word in enumerate(waiting)]
            waiting = []
        timed.append((text, start, end))
    return timed[:-1]
