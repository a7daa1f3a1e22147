"""The Viterbi search: lines in order, each a chain of letter states inside its own window of frames.

Times here are boundaries between frames. The search runs forwards and backwards, and the two together give the best
score of any placement of a line, and so the margin by which the chosen one wins.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.compiled import compiled

Ints = NDArray[np.int64]
Reals = NDArray[np.float64]
PAUSE = -1  # the symbol of the optional state between two words
_NEVER = -1e30
_NO_MOVES = np.empty((0, 0), np.uint8)
_MOST_OVERLAP_FRAMES, _RIVAL_FRAMES = 100, 400


class Chain(NamedTuple):
    """One line's states, with the evidence in its window."""

    symbols: Ints  # a column of `letters`, or PAUSE
    words: Ints  # each state's column of `word_scores`
    longest: Ints  # for each word, the frames beyond which it is stretched
    word_scores: Floats  # (frames, words)
    letters: Floats  # (frames, symbols)
    pause_scores: Floats
    start_scores: Floats  # at each boundary
    end_scores: Floats
    pause_open_cost: float
    stretch_cost: float

    def part(self, start: int, end: int) -> "Chain":
        return self._replace(
            word_scores=self.word_scores[start:end],
            letters=self.letters[start:end],
            pause_scores=self.pause_scores[start:end],
            start_scores=self.start_scores[start : end + 1],
            end_scores=self.end_scores[start : end + 1],
        )

    def reversed(self) -> "Chain":
        back: list[Any] = [np.ascontiguousarray(array[::-1]) for array in (self.symbols, self.words, *self[3:8])]
        symbols, words, word_scores, letters, pauses, starts, ends = back
        return Chain(symbols, words, self.longest, word_scores, letters, pauses, ends, starts, *self[8:])


class Step(NamedTuple):
    """A line in the search."""

    chain: Chain
    low: int
    skip_cost: float
    overlap: tuple[float, float]  # what starting before the last line has ended costs: once, and for each frame

    @property
    def high(self) -> int:
        return self.low + len(self.chain.pause_scores)


class Found(NamedTuple):
    start: int
    end: int
    score: float
    edge_margin: float  # over the best placement with an edge elsewhere
    place_margin: float  # over the best that is somewhere else entirely, or none
    rival: tuple[int, int, float] | None  # that placement, with its own score
    word_frames: Ints  # (words, 2)


class _Pass(NamedTuple):
    entry: Reals  # the best score of the lines before, for a start at each boundary
    entry_from: Ints  # where those lines had ended
    exit: Reals
    exit_start: Ints
    choice: Ints  # the end that is best among those up to each boundary, or -1 if skipping is


def search(steps: list[Step], tolerance: int) -> list[Found | None]:
    forward = _run(steps)
    mirror = steps[-1].high
    overlaps = [step.overlap for step in steps[1:] + steps[:1]]
    mirrored = [Step(s.chain.reversed(), mirror - s.high, s.skip_cost, o) for s, o in zip(steps, overlaps, strict=True)]
    backward = _run(mirrored[::-1])[::-1]
    found: list[Found | None] = []
    frontier = mirror
    for step, ahead, behind in zip(steps[::-1], forward[::-1], backward[::-1], strict=True):
        if (end := int(ahead.choice[min(frontier, step.high) - step.low])) < 0:
            found.append(None)
            continue
        start = int(ahead.exit_start[end])
        found.append(_describe(step, ahead, behind, start, end, tolerance))
        frontier = step.low + int(ahead.entry_from[start])
    return found[::-1]


def _run(steps: list[Step]) -> list[_Pass]:
    passes = []
    best, low = np.zeros(1), 0
    for step in steps:
        best = best[np.minimum(np.arange(step.low - low, step.high + 1 - low), len(best) - 1)]
        entry, entry_from = _entries(best, *step.overlap)
        exit, exit_start = _sweep(step.chain, entry, _NO_MOVES)
        best, choice = _best_so_far(best - step.skip_cost, exit)
        passes.append(_Pass(entry, entry_from, exit, exit_start, choice))
        low = step.low
    return passes


def _describe(step: Step, ahead: _Pass, behind: _Pass, start: int, end: int, tolerance: int) -> Found:
    at = np.arange(len(ahead.exit))
    by_end, by_start = ahead.exit + behind.entry[::-1], behind.exit[::-1] + ahead.entry
    edge_margin = min(
        scores[own] - scores.max(where=abs(at - own) > tolerance, initial=_NEVER)
        for scores, own in ((by_end, end), (by_start, start))
    )
    # The best path to a later end often starts in the chosen place, so those that start after it are found afresh.
    exit, exit_start = ahead.exit.copy(), ahead.exit_start.copy()
    stop = min(len(at) - 1, end + _RIVAL_FRAMES + 2 * (end - start))
    exit[end : stop + 1], later = _sweep(step.chain.part(end, stop), ahead.entry[end : stop + 1], _NO_MOVES)
    exit_start[end : stop + 1] = end + later
    elsewhere = np.where((at <= start) | (exit_start >= end), exit + behind.entry[::-1], _NEVER)
    other = int(np.argmax(elsewhere))
    rival = None
    if elsewhere[other] > _NEVER / 2:
        first = int(exit_start[other])
        rival = (step.low + first, step.low + other, float(exit[other] - ahead.entry[first]))
    skipped = (ahead.entry + behind.entry[::-1]).max() - step.skip_cost
    place_margin = by_end[end] - max(elsewhere[other], skipped)
    frames = step.low + start + _word_frames(step.chain, start, end)
    score = float(ahead.exit[end] - ahead.entry[start])
    return Found(step.low + start, step.low + end, score, max(0, edge_margin), max(0, place_margin), rival, frames)


def _word_frames(chain: Chain, start: int, end: int) -> Ints:
    entry = np.full(end - start + 1, _NEVER)
    entry[0] = 0
    moves = np.zeros((end - start, len(chain.symbols)), np.uint8)
    _sweep(chain.part(start, end), entry, moves)
    return _trace(chain.symbols, chain.words, moves)


@compiled
def _trace(symbols: Ints, words: Ints, moves: NDArray[np.uint8]) -> Ints:
    frames = np.zeros((words.max() + 1, 2), np.int64)
    state = len(symbols) - 1
    for frame in range(len(moves) - 1, -1, -1):
        if symbols[state] != PAUSE:
            frames[words[state], 0] = frame
            frames[words[state], 1] = max(frames[words[state], 1], frame + 1)
        state = max(0, state - moves[frame, state])
    return frames


@compiled
def _entries(best: Reals, open_cost: float, frame_cost: float) -> tuple[Reals, Ints]:
    entry, source = best.copy(), np.arange(len(best))
    later = len(best) - 1
    for at in range(len(best) - 2, -1, -1):
        overlapped = best[later] - frame_cost * (later - at)
        if overlapped - open_cost > best[at]:
            entry[at], source[at] = overlapped - open_cost, later
        if best[at] >= overlapped or later - at >= _MOST_OVERLAP_FRAMES:
            later = at
    return entry, source


@compiled
def _best_so_far(skipping: Reals, exit: Reals) -> tuple[Reals, Ints]:
    best, choice = skipping.copy(), np.full(len(exit), -1)
    end = 0
    for at in range(len(exit)):
        if exit[at] > exit[end]:
            end = at
        if exit[end] > best[at]:
            best[at], choice[at] = exit[end], end
    return best, choice


@compiled
def _sweep(chain: Chain, entry: Reals, moves: NDArray[np.uint8]) -> tuple[Reals, Ints]:
    """The best score of ending at each boundary, and where that path starts. Moves are noted if there is room."""
    symbols, words, longest, word_scores, letters, pause_scores, start_scores, end_scores, open_cost, stretch = chain
    count = len(symbols)
    scores, starts, word_starts = np.full(count, _NEVER), np.zeros(count, np.int64), np.zeros(count, np.int64)
    exit, exit_start = np.full(len(entry), _NEVER), np.zeros(len(entry), np.int64)
    for frame in range(len(entry) - 1):
        for state in range(count - 1, -1, -1):
            symbol, move = symbols[state], 0
            score = scores[state]
            if state == 0:
                if entry[frame] + start_scores[frame] > score:
                    score = entry[frame] + start_scores[frame]
                    starts[0] = word_starts[0] = frame
            else:
                new_word = symbols[state - 1] == PAUSE
                moving = scores[state - 1] - (open_cost if symbol == PAUSE else 0.0)
                if moving > score:
                    score = moving
                    move = 1
                if new_word and scores[state - 2] > score:
                    score = scores[state - 2]
                    move = 2
                if move:
                    starts[state] = starts[state - move]
                    word_starts[state] = frame if new_word else word_starts[state - 1]
            if symbol == PAUSE:
                score += pause_scores[frame]
            else:
                score += word_scores[frame, words[state]] + letters[frame, symbol]
                if frame - word_starts[state] >= longest[words[state]]:
                    score -= stretch
            scores[state] = score
            if len(moves):
                moves[frame, state] = move
        exit[frame + 1], exit_start[frame + 1] = scores[-1] + end_scores[frame + 1], starts[-1]
    return exit, exit_start
