from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from childes_aligned import BeaconSettings, curate
from childes_aligned.curation.align.anchors import find_anchors
from childes_aligned.curation.align.beacon.alignment import (
    Placement,
    best_path,
    best_spans,
    jump_cost,
    match_cost,
    miss_cost,
    place_lines,
)
from childes_aligned.curation.align.beacon.voting import agree, vote
from childes_aligned.curation.evaluation.boundaries import child_lines, read_truth, score, spans_of
from childes_aligned.metadata.records import Span, Word

PAPER = BeaconSettings()


def test_the_costs_by_worked_example():
    assert match_cost(np.array([0.25]), np.array([0.8]), PAPER) == pytest.approx([0.35])
    assert jump_cost(np.array([0, 5, 15, 1000]), PAPER) == pytest.approx([0, 0, 0.188, 3])
    assert miss_cost(np.array([1, 20, 50]), PAPER) == pytest.approx([1.12, 1.5, 1.5])


@pytest.mark.parametrize(
    ("a", "b", "agreed"),
    [
        ((1000, 2000), (1500, 2500), True),
        ((1000, 2000), (1501, 2000), False),
        ((0, 10_000), (1000, 10_000), True),
        ((0, 10_000), (1001, 10_000), False),
    ],
)
def test_spans_agree_by_their_edges_or_by_overlap(a, b, agreed):
    assert agree(Span(*a), Span(*b), PAPER) is agreed


def voted(*spans, bullet=None, wers=None, **settings):
    placements = {str(n): Placement(Span(*span), (wers or {}).get(n, 0), 1) for n, span in enumerate(spans)}
    return tuple(vote(placements, bullet and Span(*bullet), BeaconSettings(**settings))[:2])


def test_each_voting_rule_by_worked_example():
    a, b, far = (1000, 2000), (1200, 2300), (7000, 8000)
    assert voted(a, b, far) == ((1000, 2300), "recovered")
    assert voted(a, b, far, bullet=(900, 2100)) == ((1000, 2300), "verified")
    assert voted(a, b, far, far) == (None, "unresolved")
    assert voted(a) == (a, "recovered")
    assert voted(a, min_votes=2) == voted() == (None, "unresolved")
    assert voted(a, b, far, bullet=(7100, 7900), trust_bullets=True) == ((7100, 7900), "verified")


def test_a_block_agrees_in_every_pair_and_the_better_match_breaks_a_tie():
    chain = (1000, 2000), (1400, 2400), (1800, 2800)
    assert voted(*chain, wers={0: 0.5})[0] == (1400, 2800)
    assert voted(*chain, wers={2: 0.5})[0] == (1000, 2400)


def test_lines_are_placed_in_order_and_a_poor_match_is_missing():
    stream = [
        Word(text, 100 * n, 100 * n + 80) for n, text in enumerate(["no", "well", "i", "want", "the", "bull", "no"])
    ]
    placed = place_lines([["no"], ["i", "want", "the", "ball"], ["never", "said"], [], ["no"]], stream, PAPER)
    assert [p and (p.span, p.wer) for p in placed] == [((0, 80), 0), ((200, 580), 0.25), None, None, ((600, 680), 0)]


def test_a_long_transcript_is_found_beyond_a_long_untranscribed_stretch():
    words = [f"w{n}" for n in np.random.default_rng(0).integers(300, size=9000)]
    said = words[:1000] + words[6000:]
    placed = place_lines(
        [said[n : n + 5] for n in range(0, 4000, 5)], [Word(w, n, n + 1) for n, w in enumerate(words)], PAPER
    )
    assert [p.span.start_ms for p in placed] == [*range(0, 1000, 5), *range(6000, 9000, 5)]


CODES = st.lists(st.integers(0, 3), min_size=1, max_size=8)


@given(CODES, CODES)
def test_the_best_span_for_each_end_equals_brute_force(said, heard):
    for end, (errors, start) in enumerate(zip(*best_spans(np.array(said), np.array(heard)), strict=True)):
        assert (
            errors
            == Levenshtein.distance(said, heard[start:end])
            == min(Levenshtein.distance(said, heard[n:end]) for n in range(end + 1))
        )


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 40), st.integers(1, 6), st.floats(0, 1.3)), max_size=3),
        min_size=1,
        max_size=5,
    )
)
def test_the_path_search_equals_brute_force(lines):
    flat, bounds = [c for line in lines for c in line], np.cumsum([0, *map(len, lines)])
    first, length = (np.array([c[n] for c in flat], np.int64) for n in (0, 1))
    match, miss, jump = (
        np.array([c[2] for c in flat], float),
        miss_cost(np.arange(len(lines)), PAPER),
        jump_cost(np.arange(50), PAPER),
    )

    def cost(choice):
        total = position = 0
        for line, c in enumerate(choice):
            total += miss[line] if c < 0 else match[c] + jump[first[c] - position] if first[c] >= position else np.inf
            position = position if c < 0 else first[c] + length[c]
        return total

    options = ([-1, *range(bounds[n], bounds[n + 1])] for n in range(len(lines)))
    assert cost(best_path(bounds, first, first + length, match, miss, jump, 100)) == pytest.approx(
        min(map(cost, product(*options)))
    )


@given(st.text("abc", max_size=30), st.text("abc", max_size=30))
def test_anchors_are_true_matches_in_order(said, heard):
    anchors = find_anchors(said, heard)
    assert all(said[a : a + 3] == heard[b : b + 3] for a, b in anchors)
    assert (np.diff(anchors, axis=0) > 0).all()


def test_the_reference_figures_are_reproduced(shared, tmp_path):
    bench = shared / "bench"
    release = curate(
        bench / "transcripts",
        bench / "media",
        tmp_path,
        method="beacon",
        streams=bench / "streams",
        configs=["general"],
    )
    figures = score(spans_of(release), child_lines(read_truth(bench / "truth.tsv")))
    assert figures[1:4] == pytest.approx((85, 44, 19), abs=2)
