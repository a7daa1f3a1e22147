import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.curation.history.lines import Lines, follow
from childes_aligned.metadata.records import Span


def lines_of(texts, bullets=None):
    return Lines.of([("CHI", text, bullets and Span(bullets[n], bullets[n] + 1)) for n, text in enumerate(texts)])


@pytest.mark.parametrize(
    ("old", "index", "new", "found"),
    [
        ("abcy", 3, "xabcy", 4),
        ("abycdy", 2, "ycdy", 0),
        ("abycdy", 2, "abcdy", None),
        ("ayyb", 1, "ayb", None),
        ("abcde", 0, "bcdea", 4),
        ("abc", 1, "axc", None),
    ],
)
def test_a_line_is_followed_only_where_the_lines_around_it_settle_which_it_is(old, index, new, found):
    assert follow(index, lines_of(old), lines_of(new)) == found


def test_bullets_settle_what_the_text_does_not():
    old = lines_of("ayyb", [1, 2, 3, 4])
    assert [follow(index, old, lines_of("ayb", [1, 3, 4])) for index in (2, 3)] == [1, 2]
    assert follow(1, old, lines_of("ayb", [1, 3, 4])) is None


@given(st.lists(st.tuples(st.sampled_from("yyyyabcdef"), st.booleans()), min_size=1, max_size=25), st.booleans())
def test_after_any_deletions_a_line_is_never_taken_for_another(drawn, timed):
    texts = [text for text, _ in drawn]
    kept = [number for number, (_, keep) in enumerate(drawn) if keep]
    old = lines_of(texts, timed and list(range(1, len(texts) + 1)))
    new = lines_of([texts[number] for number in kept], timed and [number + 1 for number in kept])
    for index in range(len(texts)):
        found = follow(index, old, new)
        assert found is None or kept[found] == index
        assert found is not None or not (timed and index in kept)
