"""The parts that turn a recording and a transcript into cues."""

import numpy as np
import pytest
from rapidfuzz.distance import LCSseq

from childes_aligned import JointSettings
from childes_aligned.curation.align.joint.bullets import BulletModel
from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.choice import late_edge
from childes_aligned.curation.align.joint.claims import Claims
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.hearing import Letters, Tokens, WholeWords
from childes_aligned.curation.align.joint.lines import Line
from childes_aligned.curation.align.joint.matching import matches
from childes_aligned.curation.align.joint.placing import Place, kept_lines
from childes_aligned.curation.align.joint.problem import NONE
from childes_aligned.curation.align.joint.stretch import find_windows
from childes_aligned.curation.align.joint.tracks import Tracks
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import Span, Word


def stream_of(words, step_ms=400):
    return [Word(word, step_ms * n, step_ms * n + 300) for n, word in enumerate(words)]


@pytest.mark.parametrize("seed", range(10))
def test_the_letters_heard_in_a_span_are_the_longest_common_subsequence_in_any_script(seed):
    random = np.random.default_rng(seed)
    heard, text = ("".join(random.choice(list("дом猫"), size)) for size in (30, 8))
    channel = Letters(stream_of(heard), np.ones(700, np.float32))
    spans = np.array(sorted(map(tuple, np.sort(random.integers(0, 31, (20, 2))))))
    found = matches(channel.events, channel.spell([text]), *(20 * spans.T.copy())).found
    assert found.tolist() == [LCSseq.similarity(heard[first:last], text) for first, last in spans]


def test_a_match_says_which_words_were_heard_first_and_last_and_when():
    channel = WholeWords(stream_of(["the", "um", "big", "red", "dog", "so"]))
    match = matches(channel.events, channel.spell(["well", "big", "dog", "yeah"]), np.array([0]), np.array([120]))
    assert [column[0] for column in match] == [6, len("well"), 45, len("wellbig"), 85]


def test_a_short_line_during_anothers_turn_lies_on_its_own_track_and_a_pause_on_none():
    columns = np.zeros((400, 4), np.float32)
    columns[20:300, 0] = 1
    columns[148:177, 2] = 0.7
    tracks = Tracks(Activity.of_columns(columns))
    assert tracks.of_spans(np.array([22, 150, 340]), np.array([293, 170, 370])).tolist() == [0, 2, NONE]
    assert abs(100 + tracks.rise[100:200].argmax() - 150) <= 2
    assert abs(100 + tracks.fall[100:200].argmax() - 170) <= 2


def test_an_edge_moves_smoothly_as_one_of_two_candidates_becomes_the_likelier():
    edges = [late_edge(np.array([100, 130]), np.array([1 - share, share])) for share in np.linspace(0, 1, 21)]
    assert edges[:4] == [100] * 4
    assert edges[-8:] == [130] * 8
    assert 0 <= np.diff(edges).min() <= np.diff(edges).max() <= 4


def test_a_line_is_not_told_that_its_own_place_is_taken():
    frames = Frames(*np.ones((7, 300), np.float32), np.ones((300, 4), np.float32))
    evidence = Evidence(frames, [stream_of(["abc"] * 15)])
    placed = Candidates(np.arange(2), np.array([0, 100]), np.array([100, 200]), {"letters_precision": np.ones(2)})
    cues = Claims(placed, np.ones(2), evidence).cues(
        np.array([0, 0, 1]), np.array([0, 50, 100]), np.array([100, 150, 200])
    )
    assert cues["claimed_by_others"].tolist() == [0, 0.5, 0]
    assert cues["loose_after"][0] == 0
    assert cues["loose_after"][2] > 1


def test_a_token_that_lost_to_the_blank_is_faint_evidence_however_the_word_is_split():
    tokens = np.array([[0, 1], [0, 2], [0, 3]], np.uint16)
    costs = np.array([[0, 40]] * 3, np.uint8)
    top = TopTokens(("", " do", "g", " cat"), 80, np.array([0, 80, 4000], np.int32), tokens, costs)
    assert top.words() == []
    assert [word.text for word in top.words(blank_penalty=6)] == ["dog", "cat"]
    for deaf_nats, expected in ((3, [0, 0]), (10, [1.5, 0])):
        channel = Tokens(top, deaf_nats)
        found = matches(channel.events, channel.spell(["dog"]), np.array([0, 190]), np.array([20, 220])).found
        assert found.tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_the_windows_of_a_partial_transcript_keep_to_its_stretch(seed):
    random = np.random.default_rng(seed)
    talk = [f"w{min(number, 400)}" for number in random.zipf(1.2, 9000)]  # an hour, with a few very common words
    lines = [Line("CHI", tuple(talk[first : first + 4])) for first in range(6000, 6200, 4)]
    heard = [word if random.random() < 0.6 else "uh" for word in talk]
    windows = find_windows(lines, [stream_of(heard)], 180_000)
    starts = 20 * np.arange(6000, 6200, 4)
    assert (windows.earliest_start <= starts).all()
    assert (windows.latest_end >= starts + 75).all()
    assert (windows.latest_end - windows.earliest_start).max() < 50 * 200


@pytest.mark.parametrize("seed", range(20))
def test_no_window_ends_before_it_starts_when_a_few_words_match_by_chance(seed):
    random = np.random.default_rng(seed)
    lines = [Line("CHI", (f"w{number}",)) for number in range(60)]
    first = random.integers(50)
    heard = ["uh"] * 2000 + [f"w{number}" for number in range(first, first + 4)]
    times = np.sort(random.integers(0, 900_000, len(heard)))
    times[-4:] = times[-5] + np.cumsum(random.integers(100, 90_000, 4))
    windows = find_windows(lines, [[Word(text, ms, ms + 99) for text, ms in zip(heard, times, strict=True)]], 150_000)
    assert windows.anchors.any()
    assert (windows.earliest_start <= windows.latest_end).all()
    assert (np.diff(windows.latest_end) >= 0).all()


def test_without_anchors_no_window_grows_with_the_recording():
    lines = [Line("CHI", ("ba",))] * 1000
    windows = find_windows(lines, [stream_of(["uh"] * 100)], 50 * 36_000)
    assert (windows.latest_end - windows.earliest_start).max() < 50 * 310
    assert (np.diff(windows.earliest_start) >= 0).all()


def test_bullets_are_followed_through_offset_and_drift_but_random_ones_are_not():
    lines = [Line("CHI", ("a",), Span(4000 * n, 4000 * n + 1000)) for n in range(40)]
    bullets = 200 * np.arange(40)
    frames = np.arange(5000, 7000)

    def odds(starts):
        model = BulletModel(lines, starts, starts + 50, np.arange(40))
        return model.cues(np.full(len(frames), 30), frames, frames + 50)["bullet_start"]

    drifting = odds(bullets + 100 + bullets // 100)
    assert frames[drifting.argmax()] == 6160
    assert odds(bullets + np.random.default_rng(0).integers(-500, 500, 40)).max() < drifting.max() / 2


@pytest.mark.parametrize("seed", range(20))
def test_each_speakers_kept_lines_are_in_order_and_the_surest_is_among_them(seed):
    random = np.random.default_rng(seed)
    lines = [Line(speaker, ("a",)) for speaker in random.choice(["CHI", "MOT"], 12)]
    starts = 20 * np.arange(12) + random.integers(0, 60, 12)
    places = [Place(int(start), int(start) + 30, 0.9, random.uniform(0, 0.05)) for start in starts]
    kept = kept_lines(lines, places, JointSettings())
    assert kept[np.argmin([place.risk for place in places])]
    for speaker in ("CHI", "MOT"):
        edges = [
            edge
            for line, place in zip(lines, kept, strict=True)
            if place and line.speaker == speaker
            for edge in place[:2]
        ]
        assert edges == sorted(edges)
