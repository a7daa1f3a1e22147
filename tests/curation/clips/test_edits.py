import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from childes_aligned import import_release
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.edits import Correction, apply_corrections
from childes_aligned.curation.clips.retimed_words import retimed_words
from childes_aligned.curation.history.edits import edit_of_row, read_edits, write_edits
from childes_aligned.curation.history.lines import Lines
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.statuses import LineStatus
from tests.making import put, true_lines


def test_an_edit_never_lands_on_a_changed_line(sample):
    edit = {
        "recording_id": "childes/Eng-NA/Synthetic/Ben/040600",
        "utterance_index": 1,
        "text": "other .",
        "verdict": "reject",
    }
    (sample / "e.json").write_text(json.dumps({"format": "childes-aligned edits 1", "edits": [edit]}))
    assert [
        row["reason"]
        for row in import_release(sample / "transcripts", sample / "out", edits=sample / "e.json").left_out.to_pylist()
        if row["fault"]
    ] == ["edit not applied"]


def test_an_edit_that_is_too_short_for_speech_is_reported_and_not_applied(sample):
    line = true_lines()[1]
    edit = {**line, "verdict": "accept", "start_ms": 5000, "end_ms": 5010}
    put(sample / "e.json", json.dumps({"format": "childes-aligned edits 1", "edits": [edit]}))
    release = import_release(sample / "transcripts", sample / "out", edits=sample / "e.json")
    assert "too short for speech" in next(row["detail"] for row in release.left_out.to_pylist() if row["fault"])
    assert "reviewed" not in release.utterances["status"].to_pylist()


WORDS = (Word("more", 1000, 1080), Word("apple", 1100, 1500), Word("juice", 1500, 2000))


@pytest.mark.parametrize(
    ("span", "times"),
    [
        ((1000, 2000), [(1000, 1080), (1100, 1500), (1500, 2000)]),
        ((900, 1900), [(900, 1080), (1100, 1500), (1500, 1900)]),
        ((1250, 2000), [(1250, 1290), (1300, 1500), (1500, 2000)]),  # the edge passes a whole word
        ((1000, 2600), []),
        (None, []),
    ],
)
def test_word_times_survive_a_small_change_of_an_edge(span, times):
    decision = Decision([Timing(Span(1000, 2000), LineStatus.RECOVERED, words=WORDS)])
    [timing] = apply_corrections(decision, [Correction(0, span and Span(*span))]).timings
    assert [tuple(word.span) for word in timing.words] == times


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(40, 600)), min_size=1, max_size=8), st.data())
def test_retimed_words_stay_in_order_and_inside_their_line(gaps_and_lengths, data):
    words = []
    for gap, length in gaps_and_lengths:
        start = words[-1].end_ms + gap if words else 1000
        words.append(Word(f"w{len(words)}", start, start + length))
    old = Span(1000, words[-1].end_ms)
    start = data.draw(st.integers(500, min(1500, old.end_ms - 1)))
    new = Span(start, data.draw(st.integers(max(start + 1, old.end_ms - 500, 1001), old.end_ms + 500)))
    retimed = retimed_words(words, old, new)
    if new.duration_ms >= 100 * len(words):
        assert [word.text for word in retimed] == [word.text for word in words]
    edges = [edge for word in retimed for edge in word.span]
    assert edges == sorted(edges) and (not edges or (edges[0], edges[-1]) == new)


EDITS = st.builds(
    lambda index, text, span, lines, saved_at: edit_of_row(
        {"recording_id": "a", "utterance_index": index, "text": text, "duration_ms": 9000, "saved_at": saved_at}
        | ({"verdict": "accept", "start_ms": span[0], "end_ms": sum(span)} if span else {"verdict": "reject"}),
        lines and Lines.of([("CHI", line, None) for line in lines]),
    ),
    st.integers(0, 9),
    st.text(),
    st.none() | st.tuples(st.integers(0, 5000), st.integers(1, 4000)),
    st.none() | st.lists(st.text(), min_size=1, max_size=3),
    st.none() | st.floats(1, 2e9),
)


@settings(max_examples=40)
@given(st.lists(EDITS, min_size=1, max_size=5))
def test_a_file_of_edits_reads_back_as_it_was_written(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "edits.json"
    write_edits(path, {"a": tuple(edits)})
    assert read_edits(path) == {"a": tuple(edits)}
