import shutil
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned import JointSettings, Settings, curate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.joint import decoder
from childes_aligned.curation.align.joint.bullets import BulletModel
from childes_aligned.curation.align.joint.confidence import fitting
from childes_aligned.curation.align.joint.script import Line
from childes_aligned.curation.align.joint.search import Chain, Step, search
from childes_aligned.curation.align.protocol import AlignerInput
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.evaluation.boundaries import child_lines, read_truth, score, spans_of
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Word
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from tests.making import chat, encode, put, rough_streams, true_lines, words_of


def curated(folder, **options):
    streams = folder / "streams" if (folder / "streams").exists() else rough_streams(folder / "streams")
    return curate(
        folder / "transcripts", folder / "media", folder / "out", streams=streams, configs=["general"], **options
    )


def near(row, start_ms, end_ms):
    return row["start_ms"] is not None and max(abs(row["start_ms"] - start_ms), abs(row["end_ms"] - end_ms)) <= 250


def step(scores, overlap=(np.inf, np.inf)):
    frames, zeros = len(scores), np.zeros(len(scores) + 1, np.float32)
    columns = np.array(scores, np.float32)[:, None], np.zeros((frames, 1), np.float32)
    return Step(
        Chain(np.zeros(2, int), np.zeros(2, int), np.array([99]), *columns, zeros[:-1], zeros, zeros, 0.0, 0.0),
        0,
        1.0,
        overlap,
    )


@given(st.lists(st.lists(st.integers(-3, 3), min_size=7, max_size=7), min_size=1, max_size=3))
def test_the_search_equals_brute_force(lines):
    def total(edges):
        pairs = zip(edges[::2], edges[1::2], strict=True)
        return sum(sum(own[a:b]) if b - a >= 2 else -1 for own, (a, b) in zip(lines, pairs, strict=True))

    found = search([step(own) for own in lines], 0)
    assert sum(f.score if f else -1 for f in found) == max(
        map(total, combinations_with_replacement(range(8), 2 * len(lines)))
    )
    edges = [edge for f in found if f for edge in (f.start, f.end)]
    assert edges == sorted(edges)


def test_lines_overlap_only_where_that_is_allowed_and_margins_show_doubt():
    first, second = [2, 2, 2, 2, -9, -9], [-9, -9, 3, 3, 3, 3]
    assert [(f.start, f.end) for f in search([step(first), step(second)], 0)] == [(0, 2), (2, 6)]
    assert [(f.start, f.end) for f in search([step(first), step(second, (0.0, 1.0))], 0)] == [(0, 4), (2, 6)]
    (twice,) = search([step([5, 5, -20, 4, 4])], 0)
    assert (twice.start, twice.place_margin, twice.rival) == (0, 2, (3, 5, 8))


def test_bullets_are_followed_through_offset_and_drift_but_random_ones_are_not():
    def model(error):
        lines = [Line(n, "CHI", ("a",), Span(4000 * n, 4000 * n + 1000), False) for n in range(40)]
        return BulletModel([(line, *(t / 20 + error(t) for t in line.bullet)) for line in lines]).scores(
            lines[30], 5000, 7000
        )[0]

    drifting = model(lambda ms: 100 + ms / 2000)
    assert 5000 + drifting.argmax() == 6160
    assert model(lambda ms: np.random.default_rng(ms).normal(0, 300)).max() < drifting.max() / 2


def test_one_heard_word_does_not_make_a_stretch_fit():
    heard = [4] * 5 + [0, 0, 0, 1, 0, 0, 0]
    assert fitting(list(zip(heard, [5] * 8 + [1] + [5] * 3, strict=True)), 0.33) == [True] * 5 + [False] * 7


@pytest.mark.parametrize("section_lines", [200, 3])
def test_the_sample_is_timed_exactly_with_words_and_confidence(sample, monkeypatch, section_lines):
    monkeypatch.setattr(decoder, "_SECTION_LINES", section_lines)
    release = curated(sample)
    rows = release.utterances.to_pylist()
    assert (
        sum(near(row, true["start_ms"], true["end_ms"]) for row, true in zip(rows, true_lines(), strict=True))
        >= len(rows) - 1
    )
    for row in (row for row in rows if row["start_ms"]):
        assert [word["text"] for word in row["words"]] == words_of(row["text"])
        assert (row["words"][0]["start_ms"], row["words"][-1]["end_ms"]) == (row["start_ms"], row["end_ms"])
    assert all(0 < clip["confidence"] <= 1 for clip in release.clips.to_pylist())


def elicited(folder, adult_first):
    """An untranscribed adult says each of the child's lines too, and is the one whom the recogniser hears best."""
    pieces, lines, truth, stream = [np.zeros(16_000)], [], [], []
    for row in [
        row for row in true_lines() if row["speaker"] == "CHI" and " " in row["text"][:-2] and "xxx" not in row["text"]
    ][:12]:
        with Recording(SAMPLE / "media" / f"{row['recording_id']}.mp3") as recording:
            child = recording.read(Span(row["start_ms"], row["end_ms"]))
        adult, words = soxr.resample(child, 16_000 / 1.3, 16_000), words_of(row["text"])
        for voice in (adult, child) if adult_first else (child, adult):
            start = sum(map(len, pieces)) // 16
            edges = np.linspace(start, start + len(voice) // 16, len(words) + 1).astype(int)
            stream += map(Word, words if voice is adult else ["uh", *words[1:]], edges, edges[1:])
            pieces += [voice, np.zeros(6400)]
            truth += [(edges[0], edges[-1])] * (voice is child)
        lines.append(("CHI", row["text"]))
    audio = np.concatenate(pieces)
    encode(folder / "media/Toy/Kid/a.wav", (audio + np.random.default_rng(0).normal(0, 0.001, len(audio)))[None])
    put(folder / "transcripts/Toy/Kid/a.cha", chat(*lines, people="CHI Target_Child"))
    put(folder / "streams/one/Toy/Kid/a.ctm", ctm_text("a", stream))
    return truth


@pytest.mark.parametrize("adult_first", [True, False])
def test_the_child_is_cut_and_not_the_adult_who_says_the_same(tmp_path, adult_first):
    truth = elicited(tmp_path, adult_first)
    release = curated(tmp_path)
    assert sum(near(row, *true) for row, true in zip(release.utterances.to_pylist(), truth, strict=True)) >= 11
    for clip in release.clips.to_pylist():
        (index,) = clip["utterance_indices"]
        assert truth[index][0] - 550 <= clip["start_ms"] and clip["end_ms"] <= truth[index][1] + 550


def test_a_transcript_of_another_recording_gives_no_clips_and_says_so(sample):
    folder = sample / "transcripts/childes/Eng-NA/Synthetic"
    shutil.copy(folder / "Dev/050120.cha", folder / "Ben/040600.cha")
    release = curated(sample)
    assert "Synthetic/ben" not in release.clips["child_id"].to_pylist()
    assert [(r["recording_id"][-10:], r["reason"]) for r in release.left_out.to_pylist() if r["fault"]] == [
        ("Ben/040600", Reason.NO_FIT)
    ]


def test_only_the_part_of_a_transcript_that_was_recorded_gives_clips(sample):
    folder = sample / "transcripts/childes/Eng-NA/Synthetic"
    extra = "".join(line for line in (folder / "Dev/050120.cha").read_text().splitlines(True) if line[0] == "*")
    put(folder / "Ben/040600.cha", (folder / "Ben/040600.cha").read_text().replace("@End", extra))
    timed = [
        row["start_ms"] is not None for row in curated(sample).utterances.to_pylist() if "Ben" in row["recording_id"]
    ]
    assert timed == [True] * 10 + [False] * 10


def test_a_second_opinion_hears_only_doubtful_lines_within_its_budget():
    name = "childes/Eng-NA/Synthetic/Ben/040600"
    rows, asked = [row for row in true_lines() if row["recording_id"] == name], []
    stream = [Word(word, row["start_ms"], row["end_ms"]) for row in rows for word in words_of(row["text"])]
    with Recording(SAMPLE / f"media/{name}.mp3") as recording:
        transcript = read_chat(Source.of(SAMPLE / f"transcripts/{name}.cha"))
        for doubt, expected in ((0, False), (1, True)):
            inputs = AlignerInput(transcript, recording, ["CHI"], Spelling(), {"one": stream})
            inputs = replace(inputs, second_opinion=lambda spans: asked.extend(spans) or [])
            decoder.align(inputs, Settings(joint=JointSettings(doubt_below=doubt)))
            assert bool(asked) is expected
        assert sum(span.duration_ms for span in asked) <= 0.3 * recording.duration_ms


def test_on_the_same_streams_it_halves_beacons_error_in_each_corpus(shared, tmp_path):
    bench, truth = shared / "bench", child_lines(read_truth(shared / "bench/truth.tsv"))
    inputs = {
        "transcripts": bench / "transcripts",
        "media_root": bench / "media",
        "streams": bench / "streams",
        "configs": ["general"],
    }
    found = [spans_of(curate(**inputs, out=tmp_path / method, method=method)) for method in ("joint", "beacon")]
    for corpus in ("Dialogue", "Voices", "Elicited"):
        joint, beacon = (score(spans, [row for row in truth if corpus in row.recording_id]) for spans in found)
        assert joint.error_ms <= beacon.error_ms / 2
        assert joint.kept_pct >= beacon.kept_pct
