"""Sure points of agreement between a transcript and a stream, which keep later searches local and so linear."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_RUN = 3  # words
_MOST_PLACES = 8  # a phrase that the stream has more often than this says little about where we are


def find_anchors(said: Sequence[str], heard: Sequence[str]) -> NDArray[np.int64]:
    """Rows of (position in `said`, position in `heard`): the longest chain, in order, of runs that both have."""
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, run in enumerate(zip(*(heard[n:] for n in range(_RUN)), strict=False)):
        places[run].append(position)
    # Every phrase recurs in a transcript that repeats itself, so the limit is raised until most runs are usable.
    counts = sorted(len(found) for found in places.values())
    limit = max(_MOST_PLACES, min(counts[len(counts) // 2], 64)) if counts else 0
    # A longest increasing subsequence. For each length, `ends` has the earliest place in `heard` at which a chain of
    # that length ends, and `tails` has its last link. A link is a pair of places and the number of the link before it.
    ends: list[int] = []
    tails: list[int] = []
    links: list[tuple[int, int, int]] = []
    for position, run in enumerate(zip(*(said[n:] for n in range(_RUN)), strict=False)):
        found = places.get(run, ())
        for there in reversed(found) if len(found) <= limit else ():
            length = bisect_left(ends, there)
            if length == len(ends) or there < ends[length]:
                links.append((position, there, tails[length - 1] if length else -1))
                ends[length : length + 1] = [there]
                tails[length : length + 1] = [len(links) - 1]
    chain = []
    link = tails[-1] if tails else -1
    while link >= 0:
        position, there, link = links[link]
        chain.append((position, there))
    return np.array(chain[::-1], np.int64).reshape(-1, 2)
