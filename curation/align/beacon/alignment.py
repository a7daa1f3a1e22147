"""Stage 2: placing each utterance in one recogniser's word stream."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from childes_aligned.curation.align.anchors import find_anchors
from childes_aligned.curation.align.beacon.settings import BeaconSettings
from childes_aligned.curation.compiled import compiled
from childes_aligned.metadata.records import Span, Word

_SEARCH_WORDS = 1000  # how far from where the anchors put it a chunk is looked for
Ints = NDArray[np.int64]
Reals = NDArray[np.float64]


class Placement(NamedTuple):
    span: Span
    wer: float
    similarity: float


def match_cost(wer: Reals, similarity: Reals, settings: BeaconSettings) -> Reals:
    return wer + settings.similarity_weight * (1 - similarity)


def miss_cost(words: Ints, settings: BeaconSettings) -> Reals:
    return np.asarray(
        settings.miss_cost + settings.miss_cost_per_word * np.minimum(words, settings.miss_max_words).astype(float),
        float,
    )


def jump_cost(skipped: Ints, settings: BeaconSettings) -> Reals:
    paid = np.maximum(0, skipped - settings.jump_free_words)
    return np.asarray(np.minimum(settings.max_jump_cost, settings.jump_cost_per_word * paid.astype(float)), float)


def place_lines(
    lines: Sequence[Sequence[str]], stream: Sequence[Word], settings: BeaconSettings
) -> list[Placement | None]:
    """One placement or none for each line, in order and without overlap."""
    heard = [word.text for word in stream]
    said = [word for line in lines for word in line]
    if not heard or not said:
        return [None] * len(lines)
    codes: dict[str, int] = {}
    heard_codes = np.array([codes.setdefault(word, len(codes)) for word in heard])
    said_codes = np.array([codes.setdefault(word, len(codes)) for word in said])
    edges = np.array([0, *accumulate(map(len, lines))])  # line n is the words from edges[n] to edges[n + 1]
    windows = _windows(edges, said_codes, heard_codes, find_anchors(said, heard), settings)
    candidates = _candidates(said_codes, edges, heard_codes, windows, settings.max_wer, settings.candidates)
    owner, first, last, errors = (np.ascontiguousarray(column) for column in candidates.T)
    wer = errors / np.diff(edges)[owner]
    similarity = _similarities(lines, heard, owner, first, last)
    chosen = best_path(
        np.searchsorted(owner, np.arange(len(lines) + 1)),
        first,
        last,
        match_cost(wer, similarity, settings),
        miss_cost(np.diff(edges), settings),
        jump_cost(np.arange(len(heard) + 1), settings),
        settings.beam,
    )
    return [
        None if c < 0 else Placement(Span(stream[first[c]].start_ms, stream[last[c] - 1].end_ms), wer[c], similarity[c])
        for c in chosen.tolist()
    ]


def _similarities(lines: Sequence[Sequence[str]], heard: Sequence[str], owner: Ints, first: Ints, last: Ints) -> Reals:
    """For each candidate, how alike its characters are to those of its line."""
    text = " ".join(heard)
    offsets = np.array([0, *accumulate(len(word) + 1 for word in heard)])
    candidates = [text[a : b - 1] for a, b in zip(offsets[first].tolist(), offsets[last].tolist(), strict=True)]
    line_texts = [" ".join(line) for line in lines]
    owners = [line_texts[number] for number in owner.tolist()]
    return process.cpdist(owners, candidates, scorer=Indel.normalized_similarity).astype(float)


def _chunks(edges: Sequence[int], most_words: int) -> Iterator[tuple[int, int]]:
    first = 0
    for line in range(1, len(edges)):
        if line == len(edges) - 1 or edges[line + 1] - edges[first] > most_words:
            yield first, line
            first = line


def _windows(edges: Ints, said: Ints, heard: Ints, anchors: Ints, settings: BeaconSettings) -> Ints:
    """For each line, the stretch of the stream nearest in edit distance to the chunk that the line is in."""
    known = anchors if len(anchors) else np.array([[0, 0], [len(said), len(heard)]])
    expected = np.interp(edges, known[:, 0], known[:, 1]).astype(int)
    windows = np.zeros((len(edges) - 1, 2), np.int64)
    for first, last in _chunks(edges.tolist(), settings.chunk_words):
        low = max(0, expected[first] - _SEARCH_WORDS)
        errors, starts = best_spans(said[edges[first] : edges[last]], heard[low : expected[last] + _SEARCH_WORDS])
        ties = np.flatnonzero(errors == errors.min())
        end = ties[np.argmin(abs(low + ties - expected[last]))]  # a story can be read twice
        windows[first:last] = low + starts[end] - settings.window_margin_words, low + end + settings.window_margin_words
    return np.clip(windows, 0, len(heard))


@compiled
def best_spans(said: Ints, heard: Ints) -> tuple[Ints, Ints]:
    """For each end position in `heard`, the least edit distance from `said` to a span, and that span's start."""
    # Distance and start share one number, so that the minimum carries the start. Ties go to the earlier start.
    unit = len(heard) + 1
    row, above = np.arange(unit), np.empty(unit, np.int64)
    for word in said:
        row, above = above, row
        row[0] = above[0] + unit
        for j in range(1, unit):
            row[j] = min(above[j - 1] + (unit if heard[j - 1] != word else 0), above[j] + unit, row[j - 1] + unit)
    return row // unit, row % unit


@compiled
def _candidates(said: Ints, edges: Ints, heard: Ints, windows: Ints, max_wer: float, most: int) -> Ints:
    """Rows of (line, first word, last word, errors)."""
    rows = np.empty((len(windows) * most, 4), np.int64)
    count = 0
    for line in range(len(windows)):
        words, low = said[edges[line] : edges[line + 1]], windows[line, 0]
        errors, starts = best_spans(words, heard[low : windows[line, 1]])
        full = count + most
        for allowed in range(int(max_wer * len(words) + 1e-9) + 1 if len(words) else 0):
            for end in range(len(errors)):
                if errors[end] == allowed and starts[end] < end and count < full:
                    rows[count] = (line, low + starts[end], low + end, allowed)
                    count += 1
    return rows[:count]


@compiled
def best_path(bounds: Ints, first: Ints, last: Ints, match: Reals, miss: Reals, jump: Reals, beam: int) -> Ints:
    """The cheapest choice of one candidate or none (-1) for each line. Line n owns candidates bounds[n]:bounds[n+1].

    A hypothesis is known by its latest candidate, since only where that ends matters to what follows.
    """
    before = np.full(len(first), -1)
    latest, costs = np.full(1, -1), np.zeros(1)
    for line in range(len(miss)):
        own = np.arange(bounds[line], bounds[line + 1])
        reached = np.full(len(own), np.inf)
        for n, candidate in enumerate(own):
            for h in range(len(latest)):
                skipped = first[candidate] - (last[latest[h]] if latest[h] >= 0 else 0)
                cost = costs[h] + jump[skipped] + match[candidate] if skipped >= 0 else np.inf
                if cost < reached[n]:
                    reached[n], before[candidate] = cost, latest[h]
        latest, costs = np.concatenate((latest, own)), np.concatenate((costs + miss[line], reached))
        kept: list[int] = []
        seen = {-1}
        for h in np.argsort(costs, kind="mergesort"):
            end = last[latest[h]] if latest[h] >= 0 else 0
            if len(kept) < beam and costs[h] < np.inf and end not in seen:
                seen.add(end)
                kept.append(h)
        latest, costs = latest[np.array(kept)], costs[np.array(kept)]
    chosen = np.full(len(miss), -1)
    candidate = latest[0]
    while candidate >= 0:
        chosen[np.searchsorted(bounds, candidate, side="right") - 1] = candidate
        candidate = before[candidate]
    return chosen
