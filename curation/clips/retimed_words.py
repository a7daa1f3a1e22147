"""What becomes of a line's word times when a listener moves its edges."""

from collections.abc import Sequence

import numpy as np

from childes_aligned.metadata.records import Span, Word

SMALL_MOVE_MS = 500
_LEAST_ROOM_MS = 20  # for each word that an edge is moved into


def retimed_words(words: Sequence[Word], old: Span | None, new: Span) -> tuple[Word, ...]:
    """After a small move, the words at the edges stretch or shrink, and the others keep their times.

    A larger move says that the aligner had the line in the wrong place, so its word times are dropped.
    """
    if not words or old is None:
        return ()
    if new == old:
        return tuple(words)
    is_small_move = all(abs(a - b) <= SMALL_MOVE_MS for a, b in zip(old, new, strict=True))
    if not is_small_move or not old.overlap_ms(new) or new.duration_ms < _LEAST_ROOM_MS * len(words):
        return ()

    fixed = _times_that_stay(words, old, new)
    before = [old.start_ms, *fixed, old.end_ms]
    after = [new.start_ms, *fixed, new.end_ms]

    def moved(time_ms: int) -> int:
        return round(float(np.interp(time_ms, before, after)))

    retimed = tuple(word._replace(start_ms=moved(word.start_ms), end_ms=moved(word.end_ms)) for word in words)
    return retimed if all(word.start_ms < word.end_ms for word in retimed) else ()


def _times_that_stay(words: Sequence[Word], old: Span, new: Span) -> list[int]:
    """The edges of words that leave room, within the new span, for the words before and after them."""
    times = set()
    for position, word in enumerate(words):
        for time_ms, words_before in ((word.start_ms, position), (word.end_ms, position + 1)):
            earliest = new.start_ms + _LEAST_ROOM_MS * words_before
            latest = new.end_ms - _LEAST_ROOM_MS * (len(words) - words_before)
            if earliest <= time_ms <= latest and old.start_ms < time_ms < old.end_ms:
                times.add(time_ms)
    return sorted(times)
