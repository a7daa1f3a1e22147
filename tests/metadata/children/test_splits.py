from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned import ChildesAlignedWarning
from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.children.splits import Member, assign_splits

MEMBERS = st.lists(
    st.tuples(st.sets(st.integers(0, 25), min_size=1, max_size=2), st.integers(1, 10**6)), min_size=1, max_size=30
)


def members(drawn):
    return [Member(f"r{n}", tuple(f"c{c}" for c in sorted(own)), {"2": ms}) for n, (own, ms) in enumerate(drawn)]


@given(MEMBERS, MEMBERS)
def test_no_child_is_ever_in_two_splits_or_changes_split(earlier, added):
    first = assign_splits(members(earlier))
    assert first == assign_splits(members(earlier)[::-1])
    assert "train" in first.values()
    pinned = {child: first[member.recording_id] for member in members(earlier) for child in member.ties}
    second, seen = assign_splits(members(earlier + added), pinned), dict(pinned)
    for member in members(earlier + added):
        if split := second.get(member.recording_id):
            assert all(seen.setdefault(child, split) == split for child in member.ties)


def test_splits_are_balanced_in_each_age_band():
    many = [Member(f"r{n}", (f"c{n}",), {AGE_BANDS[n % 4]: 1000 + n * 37 % 900}) for n in range(200)]
    splits = assign_splits(many)
    for band in AGE_BANDS[:4]:
        totals = Counter()
        for member in many:
            totals[splits[member.recording_id]] += member.ms_by_band.get(band, 0)
        assert [totals[s] / totals.total() for s in ("validation", "test")] == pytest.approx([0.1, 0.1], abs=0.02)


@pytest.mark.parametrize(("count", "splits"), [(1, {"train"}), (2, {"train", "test"})])
def test_too_few_children_are_reported(count, splits):
    with pytest.warns(ChildesAlignedWarning, match="Too few children"):
        assert set(assign_splits(members([({n}, 5) for n in range(count)])).values()) == splits
