"""The probability of each candidate, over all the ways to place or skip the lines.

Lines are taken in the transcript's order, but only one speaker's own lines must follow each other in time. Another's
may start during a line, end inside it or even come a little before it, each at a learnt cost. The search builds a
pruned lattice of such placements and sums over it forwards and backwards.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.align.joint.cues import SECOND
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.compiled import compiled

Doubles = NDArray[np.float64]

NONE = -1
_BEAM_NATS = 15.0
_ARC_NATS = 4.0  # arcs are pruned this much later than states
_MOST_STATES = 96
_MOST_GAIN = 3.0  # that a transition is expected to add
_HISTORY = 6  # the lines before it that a line is compared with
_MOST_EARLY = 4 * SECOND  # by how much a line may start before the one above it
SELF_OVERLAP = 4  # frames: two lines that meet may share this much
_GRID = 10  # frames, for the estimate of what the lines to come can score
_ASIDE_NATS = 3.0


class Transition(IntEnum):
    """What can be said of a line's place, given the lines before it. Each has a learnt weight."""

    SKIPPED_SOUND = 0  # speech between the lines that belongs to neither
    SKIPPED_SPEECH = 1
    SKIPPED_TALK = 2
    SKIPPED_WHERE_USUAL = 3
    SKIPPED_LETTERS = 4
    WAIT = 5
    RUNS_ON = 6  # the same speaker, with no pause
    SAME_SPEAKER_WAIT = 7
    OVERLAPS = 8
    OVERLAP_HEARD = 9
    OVERLAP_UNHEARD = 10
    OVERLAP_SHARE = 11
    OVERLAP_LETTERS = 12
    OVERLAP_MARKED = 13
    SAME_EDGE = 14
    OUT_OF_ORDER = 15
    EARLY = 16
    FIRST = 17


TRANSITIONS = len(Transition)


class Problem(NamedTuple):
    # For each line
    offsets: Integers  # of its candidates, and one more for the end
    speakers: Integers
    marked: NDArray[np.bool_]  # as overlapping
    stray: Doubles  # the share of the speech around it that is in no line
    lows: Integers  # its window; these never fall
    highs: Integers
    # For each candidate
    lines: Integers
    starts: Integers
    ends: Integers
    # Running sums over the frames
    speech: Doubles
    overlap: Doubles
    letters: Doubles


class Posterior(NamedTuple):
    candidates: Doubles
    transitions: Doubles  # the expected sum of each, which fitting needs
    log_total: float


class _State(NamedTuple):
    """Placements that end with the same line and have the same line ending last are one state."""

    last: int
    front: int
    before: int  # the state before `last` was placed, on the best way here


class _Arc(NamedTuple):
    source: int
    target: int
    candidate: int  # NONE: the line is skipped
    score: float


class _Lattice(NamedTuple):
    states: list[_State]
    forward: list[float]  # the log of the summed weight of all the ways to each state
    arcs: list[_Arc]


class _Future(NamedTuple):
    """Roughly the most that the lines to come can score, once the lines so far have reached each time."""

    scores: Doubles
    low: int


@compiled
def search(problem: Problem, scores: Doubles, skips: Doubles, weights: Doubles) -> Posterior:
    """`scores` is for each candidate, `skips` for leaving each line out, and `weights` for each transition."""
    ahead, offsets = _look_ahead(problem, scores, skips)
    lattice = _Lattice([_State(NONE, NONE, NONE)], [0.0], [_Arc(0, 0, NONE, 0.0) for _ in range(0)])
    first_state = 0
    for line in range(len(skips)):
        future = _Future(ahead[offsets[line + 1] : offsets[line + 2]], problem.lows[min(line + 1, len(skips) - 1)])
        layer = _expand(problem, lattice, first_state, line, scores, skips[line], weights, future)
        first_state = len(lattice.states)
        _add_the_best(problem, lattice, layer, future)
    return _backward(problem, lattice, first_state)


@compiled
def _expand(
    problem: Problem,
    lattice: _Lattice,
    first_state: int,
    line: int,
    scores: Doubles,
    skip: float,
    weights: Doubles,
    future: _Future,
) -> _Lattice:
    """The states that placing or skipping one line leads to. Its arcs come from the lattice's last states."""
    first = problem.offsets[line]
    promise = np.empty(problem.offsets[line + 1] - first)
    for rank in range(len(promise)):
        promise[rank] = scores[first + rank] + _at(future, problem.ends[first + rank])
    order = np.argsort(-promise)
    layer = _Lattice(lattice.states[:0], lattice.forward[:0], lattice.arcs[:0])
    slots: dict[tuple[int, int], int] = {}
    best_ways = lattice.forward[:0]
    values = np.zeros(TRANSITIONS)
    floor = -np.inf
    for source in range(first_state, len(lattice.states)):
        state = lattice.states[source]
        for rank in range(-1, len(order)):
            candidate = NONE
            target = state
            score = skip
            if rank >= 0:
                if lattice.forward[source] + promise[order[rank]] + _MOST_GAIN < floor:
                    break
                candidate = first + order[rank]
                if not _transition(problem, lattice.states, source, candidate, values):
                    continue
                score = scores[candidate]
                for kind in range(TRANSITIONS):
                    score += weights[kind] * values[kind]
                is_aside = state.front != NONE and problem.ends[state.front] > problem.ends[candidate]
                target = _State(candidate, state.front if is_aside else candidate, source)
            total = lattice.forward[source] + score
            outlook = total + _outlook(problem, target, future)
            if outlook < floor:
                continue
            floor = max(floor, outlook - _BEAM_NATS)
            key = (target.last, target.front)
            if key not in slots:
                slots[key] = len(layer.states)
                layer.states.append(target)
                layer.forward.append(-np.inf)
                best_ways.append(total)
            slot = slots[key]
            layer.forward[slot] = np.logaddexp(layer.forward[slot], total)
            if total > best_ways[slot]:
                best_ways[slot] = total
                layer.states[slot] = target
            layer.arcs.append(_Arc(source, slot, candidate, score))
    return layer


@compiled
def _add_the_best(problem: Problem, lattice: _Lattice, layer: _Lattice, future: _Future) -> None:
    outlooks = np.empty(len(layer.states))
    for slot in range(len(outlooks)):
        outlooks[slot] = layer.forward[slot] + _outlook(problem, layer.states[slot], future)
    order = np.argsort(-outlooks)
    numbers = np.full(len(order), NONE)
    for slot in order[:_MOST_STATES]:
        if outlooks[slot] >= outlooks[order[0]] - _BEAM_NATS:
            numbers[slot] = len(lattice.states)
            lattice.states.append(layer.states[slot])
            lattice.forward.append(layer.forward[slot])
    for source, slot, candidate, score in layer.arcs:
        share = lattice.forward[source] + score - layer.forward[slot] + outlooks[slot] - outlooks[order[0]]
        if numbers[slot] != NONE and share > -_BEAM_NATS - _ARC_NATS:
            lattice.arcs.append(_Arc(source, numbers[slot], candidate, score))


@compiled
def _outlook(problem: Problem, state: _State, future: _Future) -> float:
    return _at(future, problem.ends[state.front] if state.front != NONE else 0)


@compiled
def _backward(problem: Problem, lattice: _Lattice, first_final: int) -> Posterior:
    states, forward, arcs = lattice
    log_total = -np.inf
    for final in range(first_final, len(states)):
        log_total = np.logaddexp(log_total, forward[final])
    visits = np.zeros(len(states))
    for final in range(first_final, len(states)):
        visits[final] = np.exp(forward[final] - log_total)
    candidates = np.zeros(len(problem.lines))
    transitions = np.zeros(TRANSITIONS)
    values = np.zeros(TRANSITIONS)
    for index in range(len(arcs) - 1, -1, -1):
        source, target, candidate, score = arcs[index]
        probability = visits[target] * np.exp(forward[source] + score - forward[target])
        visits[source] += probability
        if candidate != NONE:
            candidates[candidate] += probability
            if probability > 1e-4:
                _transition(problem, states, source, candidate, values)
                for kind in range(TRANSITIONS):
                    transitions[kind] += probability * values[kind]
    return Posterior(candidates, transitions, log_total)


@compiled
def _transition(problem: Problem, states: list[_State], source: int, candidate: int, values: Doubles) -> bool:
    """Fill in the value of each kind of transition, or say that the candidate cannot follow the state."""
    state = states[source]
    line = problem.lines[candidate]
    start = problem.starts[candidate]
    end = problem.ends[candidate]
    values[:] = 0
    if state.last == NONE:
        values[Transition.FIRST.value] = 1
        return True
    early = problem.starts[state.last] - start
    if early > _MOST_EARLY:
        return False
    front = problem.ends[state.front]
    if start >= front - SELF_OVERLAP:
        start = max(start, front)
        skipped_s = (problem.speech[start] - problem.speech[front]) / SECOND
        skipped = np.log1p(skipped_s / 0.5)
        wait = np.log1p((start - front) / SECOND)
        values[Transition.SKIPPED_SOUND.value] = min(skipped_s / 0.3, 1)
        values[Transition.SKIPPED_SPEECH.value] = skipped
        values[Transition.SKIPPED_TALK.value] = np.log1p(skipped_s / 5)
        values[Transition.SKIPPED_WHERE_USUAL.value] = skipped * problem.stray[line]
        values[Transition.SKIPPED_LETTERS.value] = np.log1p((problem.letters[start] - problem.letters[front]) / 5)
        values[Transition.WAIT.value] = wait
        if problem.speakers[problem.lines[state.front]] == problem.speakers[line]:
            values[Transition.RUNS_ON.value] = max(0, 1 - (start - front) / (0.3 * SECOND))
            values[Transition.SAME_SPEAKER_WAIT.value] = wait
        return True
    if early > SELF_OVERLAP:
        values[Transition.OUT_OF_ORDER.value] = 1
        values[Transition.EARLY.value] = early / SECOND
    for _ in range(_HISTORY):
        other = state.last
        if other == NONE or problem.ends[state.front] <= start:
            break
        if problem.speakers[problem.lines[other]] == problem.speakers[line]:
            if start < problem.ends[other] - SELF_OVERLAP:
                return False
        else:
            _add_overlap(problem, start, end, other, values)
        state = states[state.before]
    values[Transition.OVERLAP_MARKED.value] = values[Transition.OVERLAPS.value] * problem.marked[line]
    return True


@compiled
def _add_overlap(problem: Problem, start: int, end: int, other: int, values: Doubles) -> None:
    low = max(start, problem.starts[other])
    high = min(end, problem.ends[other])
    if high - low <= SELF_OVERLAP:
        return
    heard = problem.overlap[high] - problem.overlap[low]
    unheard = max(0, problem.speech[high] - problem.speech[low] - heard)
    values[Transition.OVERLAPS.value] = 1
    values[Transition.OVERLAP_HEARD.value] += heard / (high - low)
    values[Transition.OVERLAP_UNHEARD.value] += np.log1p(unheard / (0.3 * SECOND))
    values[Transition.OVERLAP_SHARE.value] += (high - low) / (
        max(end, problem.ends[other]) - min(start, problem.starts[other])
    )
    values[Transition.OVERLAP_LETTERS.value] += np.log1p((problem.letters[high] - problem.letters[low]) / 5)
    values[Transition.SAME_EDGE.value] += int(start == problem.starts[other]) + int(end == problem.ends[other])


@compiled
def _look_ahead(problem: Problem, scores: Doubles, skips: Doubles) -> tuple[Doubles, Integers]:
    """Each line's `_Future`, end to end. It lets the beam compare placements that have got to different times."""
    lines = len(skips)
    offsets = np.zeros(lines + 2, np.int64)
    for line in range(lines):
        offsets[line + 1] = offsets[line] + (problem.highs[line] - problem.lows[line]) // _GRID + 1
    offsets[-1] = offsets[-2] + 1
    ahead = np.zeros(offsets[-1])
    for line in range(lines - 1, -1, -1):
        own = ahead[offsets[line] : offsets[line + 1]]
        future = _Future(ahead[offsets[line + 1] : offsets[line + 2]], problem.lows[min(line + 1, lines - 1)])
        low = problem.lows[line]
        in_turn = np.full(len(own), -np.inf)
        aside = np.full(len(own), -np.inf)
        for candidate in range(problem.offsets[line], problem.offsets[line + 1]):
            score = scores[candidate]
            onward = _at(future, problem.ends[candidate])
            cell = min((problem.starts[candidate] - low) // _GRID + 1, len(own) - 1)
            in_turn[cell] = max(in_turn[cell], score + onward)
            cell = min((problem.ends[candidate] - low) // _GRID, len(own) - 1)
            in_turn[cell] = max(in_turn[cell], score + onward - _ASIDE_NATS - max(score, 0) / 3)
            cell = min(cell + _MOST_EARLY // _GRID, len(own) - 1)
            for later in range(max(0, cell - _MOST_EARLY // _GRID), cell + 1):
                aside[later] = max(aside[later], score - _ASIDE_NATS - max(score, 0) / 3)
        best_in_turn = -np.inf
        for cell in range(len(own) - 1, -1, -1):
            best_in_turn = max(best_in_turn, in_turn[cell])
            in_place = max(skips[line], aside[cell])
            own[cell] = max(best_in_turn, in_place + _at(future, low + cell * _GRID))
    return ahead, offsets


@compiled
def _at(future: _Future, frame: int) -> float:
    return float(future.scores[min(max(frame - future.low, 0) // _GRID, len(future.scores) - 1)])
