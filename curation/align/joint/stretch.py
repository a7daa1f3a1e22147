"""The stretch of a recording that a transcript covers, and the window in which to look for each line.

Both come from the best chain of anchors: words of the transcript that a recogniser heard, in the same order.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.align.joint.cues import SECOND
from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import Word

_LONGEST_PHRASE = 3  # words
_MOST_PLACES = 12  # in the stream, for one word of the transcript
_LOOK_BACK_WORDS = 40
_LINK_NATS = 1.2  # these two are large enough that chains of chance matches lose more than they gain
_GAP_POWER = 1.3
_JUMP_NATS = 18.0  # the cost of a gap of any size between two anchors
_LEAST_CHAIN_NATS = 2.0
_SLACK_LINES = 2  # a line's nearest anchors may be wrong, or it may have been said during the line before
_SLACK_ANCHORS = 12
_SLACK_FRAMES = 5 * SECOND
_OUTER_REACH = 30 * SECOND  # beyond the first and the last anchor, and this much more for each line:
_OUTER_REACH_PER_LINE = 8 * SECOND
_MOST_REACH = 150 * SECOND  # from where a line is expected, which keeps the work linear


class Windows(NamedTuple):
    """For each line. The outer two never fall from one line to the next."""

    earliest_start: Integers
    latest_start: Integers
    earliest_end: Integers
    latest_end: Integers
    anchors: Integers  # how many of its words are anchors


def find_windows(lines: list[Line], streams: Sequence[Sequence[Word]], frames: int) -> Windows:
    said = [word for line in lines for word in line.words]
    lengths = np.array([len(line.words) for line in lines])
    positions, times = max((_anchors(said, stream) for stream in streams), key=lambda found: len(found[0]))
    owners = np.repeat(np.arange(len(lines)), lengths)[positions]
    anchored, firsts = np.unique(owners, return_index=True)
    numbers = np.arange(len(lines))
    expected = _expected(lines, anchored, times[firsts], frames)
    reach = _MOST_REACH + SECOND * lengths
    low = expected - reach
    high = expected + reach
    latest_start = np.full(len(lines), frames)
    earliest_end = np.zeros(len(lines), np.int64)
    if len(anchored):
        lasts = np.append(firsts[1:], len(owners)) - 1
        before = np.searchsorted(anchored, numbers) - _SLACK_LINES
        after = np.searchsorted(anchored, numbers, "right") + _SLACK_LINES - 1
        outer = _OUTER_REACH + SECOND * lengths
        outer_low = times[0] - outer - _OUTER_REACH_PER_LINE * np.maximum(anchored[0] - numbers, 0)
        outer_high = times[-1] + outer + _OUTER_REACH_PER_LINE * np.maximum(numbers - anchored[-1], 0)
        inner_low = times[firsts].take(before, mode="clip") - _SLACK_FRAMES
        inner_high = times[lasts].take(after, mode="clip") + _SLACK_FRAMES
        low = np.maximum(low, np.where(before >= 0, inner_low, outer_low))
        high = np.minimum(high, np.where(after < len(anchored), inner_high, outer_high))
        later = np.searchsorted(owners, numbers) + _SLACK_ANCHORS
        earlier = np.searchsorted(owners, numbers, "right") - 1 - _SLACK_ANCHORS
        latest_start = np.where(later < len(times), times.take(later, mode="clip") + _SLACK_FRAMES, frames)
        # A short line may lie anywhere inside the long one before it.
        is_long = lengths > _SLACK_ANCHORS
        earliest_end = np.where(is_long & (earlier >= 0), times.take(earlier, mode="clip") - _SLACK_FRAMES, 0)
    low = np.minimum.accumulate(np.clip(low, 0, frames)[::-1])[::-1].astype(np.int64)
    # Where the anchors contradict the expected pace, a window is empty.
    high = np.maximum.accumulate(np.clip(high, low, frames)).astype(np.int64)
    counts = np.bincount(owners, minlength=len(lines))
    return Windows(low, np.minimum(latest_start, high), np.maximum(earliest_end, low), high, counts)


def _expected(lines: list[Line], anchored: Integers, times: Integers, frames: int) -> NDArray[np.float64]:
    """Between anchors, lines keep the pace of their bullets, or else an even one."""
    numbers = np.arange(len(lines))
    bullets = {n: line.bullet.start_ms / FRAME_MS for n, line in enumerate(lines) if line.bullet}
    bullets = {n: start for n, start in bullets.items() if start < frames}
    if len(bullets) > len(lines) / 2:
        pace = np.interp(numbers, list(bullets), np.sort(list(bullets.values())))
    elif len(anchored) > 1:
        pace = numbers * (times[-1] - times[0]) / (anchored[-1] - anchored[0])
    else:
        pace = (numbers + 0.5) * frames / len(lines)
    offsets = np.interp(numbers, anchored, times - pace[anchored]) if len(anchored) else 0
    return np.asarray(pace + offsets, np.float64)


def _anchors(said: Sequence[str], stream: Sequence[Word]) -> tuple[Integers, Integers]:
    """The position in `said` of each anchor, and its time."""
    heard = [word.text for word in stream]
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for length in range(1, _LONGEST_PHRASE + 1):
        for position in range(len(heard) - length + 1):
            places[tuple(heard[position : position + length])].append(position)
    matches: list[tuple[int, int]] = []
    rarities: list[float] = []
    for position, word in enumerate(said):
        # A common word is looked up with those that follow it.
        for length in range(1, _LONGEST_PHRASE + 1):
            found = places.get(tuple(said[position : position + length]), [])
            if len(found) <= _MOST_PLACES:
                break
        nearest = bisect_left(found, position * len(heard) // len(said))
        first = max(0, min(nearest - _MOST_PLACES // 2, len(found) - _MOST_PLACES))
        for there in reversed(found[first : first + _MOST_PLACES]):
            matches.append((position, there))
            rarities.append(np.log(len(heard) / len(places[word,])))
    pairs = np.array(matches, np.int64).reshape(-1, 2)
    chain = pairs[_best_chain(pairs, np.array(rarities, np.float64), len(heard))]
    return chain[:, 0], np.array([stream[there].start_ms // FRAME_MS for there in chain[:, 1]], np.int64)


@compiled
def _best_chain(pairs: Integers, rarities: NDArray[np.float64], heard_words: int) -> Integers:
    """Each anchor scores how unlikely it is to lie so near the last by chance. The chain starts and ends anywhere."""
    scores = np.zeros(len(pairs))
    links = np.full(len(pairs), -1)
    best_before = np.full(heard_words + 1, -1)  # a Fenwick tree of the best match before each place in the stream
    for match in range(len(pairs)):
        position, there = pairs[match]
        node = there
        while node > 0:
            other = best_before[node]
            if other >= 0 and scores[other] - _JUMP_NATS > scores[match]:
                scores[match] = scores[other] - _JUMP_NATS
                links[match] = other
            node -= node & -node
        for other in range(match - 1, -1, -1):
            said_gap = position - pairs[other, 0]
            heard_gap = there - pairs[other, 1]
            if said_gap > _LOOK_BACK_WORDS:
                break
            if said_gap > 0 and heard_gap > 0:
                chance = _LINK_NATS + _GAP_POWER * np.log(said_gap * (1 + abs(heard_gap - said_gap)))
                if scores[other] + rarities[match] - chance > scores[match]:
                    scores[match] = scores[other] + rarities[match] - chance
                    links[match] = other
        node = there + 1
        while node <= heard_words:
            if best_before[node] < 0 or scores[match] > scores[best_before[node]]:
                best_before[node] = match
            node += node & -node
    chain = []
    last = int(np.argmax(scores)) if len(scores) else -1
    if last >= 0 and scores[last] >= _LEAST_CHAIN_NATS + np.log(1 + len(pairs)):
        while last >= 0:
            chain.append(last)
            last = links[last]
    return np.array(chain[::-1], np.int64)
