"""How much of a text was heard, in order, between two times."""

from typing import NamedTuple

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.hearing import Events, Template
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.compiled import compiled


class Matches(NamedTuple):
    """For each span. The other columns mean nothing where no letter was found."""

    found: Floats  # how many letters of the text were heard in order
    first_position: Integers  # in the text, of the first thing that was heard
    first_time: Integers
    last_position: Integers  # where the last thing that was heard starts
    last_time: Integers


def matches(events: Events, template: Template, starts: Integers, ends: Integers, part: range | None = None) -> Matches:
    """What was heard of the text, or of a part of it, in each span. Spans are sorted."""
    part = part or range(template.letters)
    return _matches(events, template, events.before(starts), events.through(ends), part.start, part.stop)


@compiled
def first_row(template: Template, symbol: int) -> int:
    """A binary search, which numba compiles far sooner than it does NumPy's."""
    low = 0
    high = len(template.symbols)
    while low < high:
        middle = (low + high) // 2
        if template.symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return low


class _Arc(NamedTuple):
    """An event that can be read as the letters from `source` to `target`."""

    source: int
    target: int
    gain: float
    time: int


@compiled
def _arcs(
    events: Events, template: Template, low: int, high: int, first: int, last: int
) -> tuple[list[_Arc], list[int]]:
    """Those of the events from `low` to `high` for the letters from `first` to `last`, and where each event's begin."""
    offsets = [0]
    arcs = []
    for event in range(low, high):
        for rank in range(events.symbols.shape[1]):
            if events.strengths[event, rank] <= 0:
                break
            row = first_row(template, events.symbols[event, rank])
            while row < len(template.symbols) and template.symbols[row] == events.symbols[event, rank]:
                source = max(template.firsts[row], first)
                target = min(template.lasts[row], last)
                if source < target:
                    share = (target - source) / (template.lasts[row] - template.firsts[row])
                    gain = share * template.gains[row] * events.strengths[event, rank]
                    arcs.append(_Arc(source - first, target - first, gain, events.times[event]))
                row += 1
        offsets.append(len(arcs))
    return arcs, offsets


@compiled
def _matches(events: Events, template: Template, lows: Integers, highs: Integers, first: int, last: int) -> Matches:
    """A weighted longest common subsequence. Spans that start together share one run through the events."""
    columns = np.zeros((4, len(lows)), np.int64)
    result = Matches(np.zeros(len(lows), np.float32), columns[0], columns[1], columns[2], columns[3])
    if len(lows) == 0 or last <= first:
        return result
    base = lows.min()
    arcs, offsets = _arcs(events, template, base, highs.max(), first, last)
    # For the best path up to each position in the text: its gain, its first arc and its last.
    best = np.zeros(last - first + 1)
    first_arcs = np.zeros(len(best), np.int64)
    last_arcs = np.zeros(len(best), np.int64)
    gains = np.zeros(len(arcs))
    origins = np.zeros(len(arcs), np.int64)
    event = -1
    for span in range(len(lows)):
        if span == 0 or lows[span] != lows[span - 1] or highs[span] < event:
            best[:] = 0
            event = lows[span]
        while event < highs[span]:
            # An event is used once, so all its arcs start from the paths as they were before it.
            for arc in range(offsets[event - base], offsets[event - base + 1]):
                source = arcs[arc].source
                gains[arc] = best[source] + arcs[arc].gain
                origins[arc] = first_arcs[source] if best[source] > 0 else arc
            for arc in range(offsets[event - base], offsets[event - base + 1]):
                position = arcs[arc].target
                while position < len(best) and best[position] < gains[arc]:
                    best[position] = gains[arc]
                    first_arcs[position] = origins[arc]
                    last_arcs[position] = arc
                    position += 1
            event += 1
        if best[-1] > 0:
            result.found[span] = best[-1]
            result.first_position[span] = first + arcs[first_arcs[-1]].source
            result.first_time[span] = arcs[first_arcs[-1]].time
            result.last_position[span] = first + arcs[last_arcs[-1]].source
            result.last_time[span] = arcs[last_arcs[-1]].time
    return result
