"""What can be said of a line's place, given the places of the lines before it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from childes_aligned.curation.align.joint.cues import SECOND
from childes_aligned.curation.align.joint.problem import MOST_EARLY, NONE, SELF_OVERLAP, Doubles, Problem
from childes_aligned.curation.compiled import compiled

_HISTORY = 6  # the lines before it that a line is compared with
_TRACK_MEMORY = 4 * SECOND  # after so long a pause, a track says nothing of who speaks


class Transition(IntEnum):
    """Each has a learnt weight."""

    SKIPPED_SOUND = 0  # speech between the lines that belongs to neither
    SKIPPED_SPEECH = 1
    SKIPPED_SURE_SPEECH = 2
    SKIPPED_TALK = 3
    SKIPPED_WHERE_USUAL = 4
    SKIPPED_LETTERS = 5
    WAIT = 6
    RUNS_ON = 7  # the same speaker, with no pause
    SAME_SPEAKER_WAIT = 8
    SPEAKER_KEEPS_TRACK = 9
    OTHER_TAKES_TRACK = 10
    OVERLAPS = 11
    OVERLAP_HEARD = 12
    OVERLAP_UNHEARD = 13
    OVERLAP_SHARE = 14
    OVERLAP_LETTERS = 15
    OVERLAP_MARKED = 16
    OVERLAP_ON_ONE_TRACK = 17
    SAME_EDGE = 18
    SAME_EDGES = 19
    OUT_OF_ORDER = 20
    EARLY = 21
    FIRST = 22


TRANSITIONS = len(Transition)


class State(NamedTuple):
    """Placements that end with the same line and have the same line ending last are one state."""

    last: int
    front: int
    before: int  # the state before `last` was placed, on the best way here


@compiled
def transition(problem: Problem, states: list[State], source: int, candidate: int, values: Doubles) -> bool:
    """Fill in the value of each kind of transition, or say that the candidate cannot follow the state."""
    state = states[source]
    line = problem.lines[candidate]
    start = problem.starts[candidate]
    values[:] = 0
    if state.last == NONE:
        values[Transition.FIRST.value] = 1
        return True
    early = problem.starts[state.last] - start
    if early > MOST_EARLY:
        return False
    if start >= problem.ends[state.front] - SELF_OVERLAP:
        _add_gap(problem, candidate, state.front, values)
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
            _add_overlap(problem, candidate, other, values)
        state = states[state.before]
    values[Transition.OVERLAP_MARKED.value] = values[Transition.OVERLAPS.value] * problem.marked[line]
    return True


@compiled
def _add_gap(problem: Problem, candidate: int, before: int, values: Doubles) -> None:
    line = problem.lines[candidate]
    low = problem.ends[before]
    high = max(problem.starts[candidate], low)
    skipped_s = (problem.speech[high] - problem.speech[low]) / SECOND
    sure_s = (problem.sure_speech[high] - problem.sure_speech[low]) / SECOND
    skipped = np.log1p(skipped_s / 0.5)
    wait = np.log1p((high - low) / SECOND)
    values[Transition.SKIPPED_SOUND.value] = min(skipped_s / 0.3, 1)
    values[Transition.SKIPPED_SPEECH.value] = skipped
    values[Transition.SKIPPED_SURE_SPEECH.value] = np.log1p(sure_s / 0.3)
    values[Transition.SKIPPED_TALK.value] = np.log1p(skipped_s / 5)
    values[Transition.SKIPPED_WHERE_USUAL.value] = skipped * problem.stray[line]
    values[Transition.SKIPPED_LETTERS.value] = np.log1p((problem.letters[high] - problem.letters[low]) / 5)
    values[Transition.WAIT.value] = wait
    same_track = _same_track(problem, candidate, before) * max(0, 1 - (high - low) / _TRACK_MEMORY)
    if problem.speakers[problem.lines[before]] == problem.speakers[line]:
        values[Transition.RUNS_ON.value] = max(0, 1 - (high - low) / (0.3 * SECOND))
        values[Transition.SAME_SPEAKER_WAIT.value] = wait
        values[Transition.SPEAKER_KEEPS_TRACK.value] = same_track
    else:
        values[Transition.OTHER_TAKES_TRACK.value] = same_track


@compiled
def _add_overlap(problem: Problem, candidate: int, other: int, values: Doubles) -> None:
    low = max(problem.starts[candidate], problem.starts[other])
    high = min(problem.ends[candidate], problem.ends[other])
    if high - low <= SELF_OVERLAP:
        return
    spanned = max(problem.ends[candidate], problem.ends[other]) - min(problem.starts[candidate], problem.starts[other])
    heard = problem.overlap[high] - problem.overlap[low]
    unheard = max(0, problem.speech[high] - problem.speech[low] - heard)
    same_start = problem.starts[candidate] == problem.starts[other]
    same_end = problem.ends[candidate] == problem.ends[other]
    values[Transition.OVERLAPS.value] = 1
    values[Transition.OVERLAP_HEARD.value] += heard / (high - low)
    values[Transition.OVERLAP_UNHEARD.value] += np.log1p(unheard / (0.3 * SECOND))
    values[Transition.OVERLAP_SHARE.value] += (high - low) / spanned
    values[Transition.OVERLAP_LETTERS.value] += np.log1p((problem.letters[high] - problem.letters[low]) / 5)
    values[Transition.OVERLAP_ON_ONE_TRACK.value] += _same_track(problem, candidate, other)
    values[Transition.SAME_EDGE.value] += int(same_start) + int(same_end)
    values[Transition.SAME_EDGES.value] += same_start and same_end


@compiled
def _same_track(problem: Problem, first: int, second: int) -> float:
    """1 for the same track, -1 for different ones, and 0 if either candidate has none."""
    if problem.tracks[first] == NONE or problem.tracks[second] == NONE:
        return 0.0
    return 1.0 if problem.tracks[first] == problem.tracks[second] else -1.0
