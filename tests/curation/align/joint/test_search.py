from itertools import product

import numpy as np
import pytest

from childes_aligned.curation.align.joint.problem import NONE, Problem
from childes_aligned.curation.align.joint.search import search
from childes_aligned.curation.align.joint.transitions import TRANSITIONS, Transition

FRAMES = 150


def problem_of(lines, speakers, frames=FRAMES):
    """Each line is a list of its candidates' spans. There is speech throughout."""
    spans = np.array([span for line in lines for span in line], np.int64).reshape(-1, 2)
    return Problem(
        offsets=np.cumsum([0, *map(len, lines)]),
        speakers=np.array(speakers),
        marked=np.zeros(len(lines), bool),
        stray=np.zeros(len(lines)),
        lows=np.zeros(len(lines), np.int64),
        highs=np.full(len(lines), frames),
        lines=np.repeat(np.arange(len(lines)), list(map(len, lines))),
        starts=spans[:, 0].copy(),
        ends=spans[:, 1].copy(),
        tracks=np.full(len(spans), NONE),
        speech=np.arange(frames + 1.0),
        sure_speech=np.arange(frames + 1.0),
        overlap=np.zeros(frames + 1),
        letters=np.zeros(frames + 1),
    )


def weights_of(**named):
    weights = np.zeros(TRANSITIONS)
    for name, weight in named.items():
        weights[Transition[name]] = weight
    return weights


def random_lines(random, count):
    starts = [10 * random.integers(0, 12, random.integers(0, 4)) for _ in range(count)]
    return [[(start, start + 10 * random.integers(1, 4)) for start in own] for own in starts]


@pytest.mark.parametrize("seed", range(25))
def test_for_one_speaker_the_probabilities_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    problem = problem_of(random_lines(random, 4), [0] * 4)
    scores = random.normal(0, 1, len(problem.lines))
    skips = random.normal(0, 1, 4)
    expected = np.zeros(len(scores))
    total = 0
    for chosen in product(*([None, *np.flatnonzero(problem.lines == line)] for line in range(4))):
        placed = [row for row in chosen if row is not None]
        gaps = problem.starts[placed[1:]] - problem.ends[placed[:-1]]
        if (gaps >= 0).all():
            skipped = sum(skip for skip, row in zip(skips, chosen, strict=True) if row is None)
            weight = np.exp(scores[placed].sum() + skipped - 0.7 * np.log1p(gaps / 50).sum())
            expected[placed] += weight
            total += weight
    posterior = search(problem, scores, skips, weights_of(WAIT=-0.7))
    assert posterior.candidates == pytest.approx(expected / total, abs=1e-4)
    assert posterior.log_total == pytest.approx(np.log(total), abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_for_several_speakers_the_probabilities_are_the_gradient_of_the_total(seed):
    random = np.random.default_rng(seed)
    problem = problem_of(random_lines(random, 5), random.integers(0, 3, 5))
    scores = random.normal(0, 1, len(problem.lines))
    weights = random.normal(0, 0.3, TRANSITIONS)
    posterior = search(problem, scores, np.zeros(5), weights)
    assert (np.bincount(problem.lines, posterior.candidates, 5) <= 1 + 1e-9).all()
    nudge = 1e-7 * random.normal(size=len(scores))
    moved = search(problem, scores + nudge, np.zeros(5), weights).log_total - posterior.log_total
    assert moved == pytest.approx(posterior.candidates @ nudge, rel=1e-2, abs=1e-10)


@pytest.mark.parametrize(("listener", "is_placed"), [(1, 1.0), (0, 0.0)])
def test_a_line_may_lie_inside_anothers_turn_but_not_inside_the_speakers_own(listener, is_placed):
    problem = problem_of([[(0, 100)], [(30, 45)], [(105, 140)]], [0, listener, 0])
    posterior = search(problem, np.array([20.0, 8, 20]), np.zeros(3), weights_of(OVERLAPS=-3))
    assert posterior.candidates == pytest.approx([1, is_placed, 1], abs=0.01)


def test_a_line_that_is_written_too_late_keeps_its_place():
    problem = problem_of([[(50, 90)], [(10, 40)]], [0, 1])
    posterior = search(problem, np.array([12.0, 12]), np.zeros(2), weights_of(OUT_OF_ORDER=-4))
    assert posterior.candidates == pytest.approx([1, 1], abs=0.01)


def test_a_good_match_far_ahead_does_not_push_out_the_lines_between():
    lines = [[(0, 20), (5000, 5020)], *([(100 * n, 100 * n + 50)] for n in range(1, 30))]
    problem = problem_of(lines, [n % 2 for n in range(30)], 6000)
    posterior = search(problem, np.array([5.0, 40, *[5] * 29]), np.zeros(30), weights_of())
    assert posterior.candidates[1] < 1e-6
    assert posterior.candidates[2:].min() > 0.99
