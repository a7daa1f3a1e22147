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


@compiled
def search(problem: Problem, scores: Doubles, skips: Doubles, weights: Doubles) -> Posterior:
    """`scores` is for each candidate, `skips` for leaving each line out, and `weights` for each transition."""
    ahead, ahead_offsets = _look_ahead(problem, scores, skips)
    states = [_State(NONE, NONE, NONE)]
    forward = [0.0]
    arcs = [(np.int32(0), np.int32(0), np.int32(NONE), 0.0) for _ in range(0)]
    values = np.zeros(TRANSITIONS)
    first_state = 0
    for line in range(len(skips)):
        future = ahead[ahead_offsets[line + 1] : ahead_offsets[line + 2]]
        low = problem.lows[min(line + 1, len(skips) - 1)]
        own = np.arange(problem.offsets[line], problem.offsets[line + 1])
        promise = np.array([scores[c] + _at(future, low, problem.ends[c]) for c in own], np.float64)
        order = np.argsort(-promise)
        found: dict[tuple[int, int], int] = {}
        new_states = states[:0]
        totals = forward[:0]
        bests = forward[:0]
        outlooks = forward[:0]
        new_arcs = arcs[:0]
        best_outlook = -np.inf
        for source in range(first_state, len(states)):
            state = states[source]
            for rank in range(-1, len(own)):
                candidate = NONE
                target = state
                step = skips[line]
                if rank >= 0:
                    if forward[source] + promise[order[rank]] + _MOST_GAIN < best_outlook - _BEAM_NATS:
                        break
                    candidate = own[order[rank]]
                    if not _transition(problem, states, source, candidate, values):
                        continue
                    step = scores[candidate]
                    for kind in range(TRANSITIONS):
                        step += weights[kind] * values[kind]
                    is_aside = state.front != NONE and problem.ends[state.front] > problem.ends[candidate]
                    target = _State(candidate, state.front if is_aside else candidate, source)
                total = forward[source] + step
                outlook = _at(future, low, problem.ends[target.front] if target.front != NONE else 0)
                if total + outlook < best_outlook - _BEAM_NATS:
                    continue
                best_outlook = max(best_outlook, total + outlook)
                key = (target.last, target.front)
                if key not in found:
                    found[key] = len(new_states)
                slot = found[key]
                if slot == len(new_states):
                    new_states.append(target)
                    totals.append(total)
                    bests.append(total)
                    outlooks.append(outlook)
                else:
                    totals[slot] = np.logaddexp(totals[slot], total)
                    if total > bests[slot]:
                        bests[slot] = total
                        new_states[slot] = target
                new_arcs.append((np.int32(source), np.int32(slot), np.int32(candidate), step))
        first_state = len(states)
        numbers = np.full(len(new_states), NONE)
        for slot in np.argsort(-(np.array(totals) + np.array(outlooks)))[:_MOST_STATES]:
            if totals[slot] + outlooks[slot] >= best_outlook - _BEAM_NATS:
                numbers[slot] = len(states)
                states.append(new_states[slot])
                forward.append(totals[slot])
        for origin, slot, candidate, step in new_arcs:
            if numbers[slot] != NONE and forward[origin] + step > totals[slot] - _BEAM_NATS:
                arcs.append((origin, np.int32(numbers[slot]), candidate, step))
    return _backward(problem, states, np.array(forward), first_state, arcs)


@compiled
def _backward(
    problem: Problem, states: list[_State], forward: Doubles, first_final: int, arcs: list[tuple[int, int, int, float]]
) -> Posterior:
    peak = forward[first_final:].max()
    log_total = peak + np.log(np.exp(forward[first_final:] - peak).sum())
    visits = np.zeros(len(states))
    visits[first_final:] = np.exp(forward[first_final:] - log_total)
    candidates = np.zeros(len(problem.lines))
    transitions = np.zeros(TRANSITIONS)
    values = np.zeros(TRANSITIONS)
    for source, target, candidate, step in arcs[::-1]:
        probability = visits[target] * np.exp(forward[source] + step - forward[target])
        visits[source] += probability
        if candidate != NONE:
            candidates[candidate] += probability
            if probability > 1e-4:
                _transition(problem, states, source, candidate, values)
                transitions += probability * values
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
    """Roughly the most that each line and all after it can score, once the lines before it have reached each time.

    It lets the beam compare placements that have got to different points of the recording.
    """
    lines = len(skips)
    offsets = np.zeros(lines + 2, np.int64)
    offsets[1:-1] = np.cumsum((problem.highs - problem.lows) // _GRID + 1)
    offsets[-1] = offsets[-2] + 1
    ahead = np.zeros(offsets[-1])
    for line in range(lines - 1, -1, -1):
        own = ahead[offsets[line] : offsets[line + 1]]
        future = ahead[offsets[line + 1] : offsets[line + 2]]
        low = problem.lows[line]
        next_low = problem.lows[min(line + 1, lines - 1)]
        in_turn = np.full(len(own), -np.inf)
        aside = np.full(len(own), -np.inf)
        for candidate in range(problem.offsets[line], problem.offsets[line + 1]):
            score = scores[candidate]
            onward = _at(future, next_low, problem.ends[candidate])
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
            own[cell] = max(best_in_turn, in_place + _at(future, next_low, low + cell * _GRID))
    return ahead, offsets


@compiled
def _at(grid: Doubles, low: int, frame: int) -> float:
    return float(grid[min(max(frame - low, 0) // _GRID, len(grid) - 1)])
