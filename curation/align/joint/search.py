"""The probability of each candidate, over all the ways to place or skip the lines.

Lines are taken in the transcript's order, but only one speaker's own lines must follow each other in time. Another's
may start during a line, end inside it or even come a little before it, each at a learnt cost. The search builds a
pruned lattice of such placements and sums over it forwards and backwards.
"""

from typing import NamedTuple

import numpy as np

from childes_aligned.curation.align.joint.look_ahead import Future, look_ahead, score_from
from childes_aligned.curation.align.joint.problem import NONE, Doubles, Problem
from childes_aligned.curation.align.joint.transitions import TRANSITIONS, State, transition
from childes_aligned.curation.compiled import compiled

_BEAM_NATS = 12.0
_ARC_NATS = 4.0  # arcs are pruned this much later than states
_MOST_STATES = 64
_MOST_GAIN = 3.0  # that a transition is expected to add


class Posterior(NamedTuple):
    candidates: Doubles
    transitions: Doubles  # the expected sum of each, which fitting needs
    log_total: float


class _Arc(NamedTuple):
    source: int
    target: int
    candidate: int  # NONE: the line is skipped
    score: float


class _Lattice(NamedTuple):
    states: list[State]
    forward: list[float]  # the log of the summed weight of all the ways to each state
    arcs: list[_Arc]


@compiled
def search(problem: Problem, scores: Doubles, skips: Doubles, weights: Doubles) -> Posterior:
    """`scores` is for each candidate, `skips` for leaving each line out, and `weights` for each transition."""
    ahead, offsets = look_ahead(problem, scores, skips)
    lattice = _Lattice([State(NONE, NONE, NONE)], [0.0], [_Arc(0, 0, NONE, 0.0) for _ in range(0)])
    first_state = 0
    for line in range(len(skips)):
        future = Future(ahead[offsets[line + 1] : offsets[line + 2]], problem.lows[min(line + 1, len(skips) - 1)])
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
    future: Future,
) -> _Lattice:
    """The states that placing or skipping one line leads to. Its arcs come from the lattice's last states."""
    first = problem.offsets[line]
    promise = np.empty(problem.offsets[line + 1] - first)
    for rank in range(len(promise)):
        promise[rank] = scores[first + rank] + score_from(future, problem.ends[first + rank])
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
                if not transition(problem, lattice.states, source, candidate, values):
                    continue
                score = scores[candidate]
                for kind in range(TRANSITIONS):
                    score += weights[kind] * values[kind]
                is_aside = state.front != NONE and problem.ends[state.front] > problem.ends[candidate]
                target = State(candidate, state.front if is_aside else candidate, source)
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
def _add_the_best(problem: Problem, lattice: _Lattice, layer: _Lattice, future: Future) -> None:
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
def _outlook(problem: Problem, state: State, future: Future) -> float:
    return score_from(future, problem.ends[state.front] if state.front != NONE else 0)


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
                transition(problem, states, source, candidate, values)
                for kind in range(TRANSITIONS):
                    transitions[kind] += probability * values[kind]
    return Posterior(candidates, transitions, log_total)
