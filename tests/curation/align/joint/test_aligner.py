import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import soxr

from childes_aligned import JointSettings, Settings, curate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.joint.aligner import align
from childes_aligned.curation.align.protocol import AlignerInput
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.evaluation.boundaries import child_lines, read_truth, score, spans_of
from childes_aligned.curation.recognisers.acoustics.frames import measure
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Word
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from tests.making import chat, encode, put, rough_streams, run, true_lines, words_of


def curated(folder, **options):
    streams = folder / "streams" if (folder / "streams").exists() else rough_streams(folder / "streams")
    return curate(
        folder / "transcripts", folder / "media", folder / "out", streams=streams, configs=["general"], **options
    )


def near(row, start_ms, end_ms):
    return row["start_ms"] is not None and max(abs(row["start_ms"] - start_ms), abs(row["end_ms"] - end_ms)) <= 250


def test_the_sample_is_timed_exactly_with_words_and_confidence(sample):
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


def test_a_long_line_that_stands_where_something_else_was_clearly_said_is_unresolved(sample):
    rows = [row for row in true_lines() if "Dev" in row["recording_id"]]
    stream = []
    for row in rows:
        words = words_of(row["text"])
        edges = np.linspace(row["start_ms"], row["end_ms"], len(words) + 1).astype(int)
        stream += map(Word, words, edges, edges[1:])
    put(sample / "streams/one/Toy/Dev/a.ctm", ctm_text("a", stream))
    put(sample / "one/media/Toy/Dev/a.mp3", (SAMPLE / f"media/{rows[0]['recording_id']}.mp3").read_bytes())
    lines = [(row["speaker"], row["text"]) for row in rows]
    longest = max(range(len(rows)), key=lambda number: len(rows[number]["text"]))
    lines[longest] = (lines[longest][0], "nobody ever bought those purple winter gloves .")
    put(sample / "one/transcripts/Toy/Dev/a.cha", chat(*lines, people="CHI Target_Child, MOT Mother, FAT Father"))
    release = curate(sample / "one/transcripts", sample / "one/media", sample / "out", streams=sample / "streams")
    timed = [start is not None for start in release.utterances["start_ms"].to_pylist()]
    assert timed == [number != longest for number in range(len(rows))]


def test_a_second_opinion_hears_only_doubtful_lines_within_its_budget():
    name = "childes/Eng-NA/Synthetic/Ben/040600"
    rows, asked = [row for row in true_lines() if row["recording_id"] == name], []
    stream = [Word(word, row["start_ms"], row["end_ms"]) for row in rows for word in words_of(row["text"])]
    with Recording(SAMPLE / f"media/{name}.mp3") as recording:
        transcript = read_chat(Source.of(SAMPLE / f"transcripts/{name}.cha"))
        for doubt, expected in ((0, False), (1, True)):
            inputs = AlignerInput(
                transcript,
                recording,
                ["CHI"],
                Spelling(),
                {"one": stream},
                lambda: measure(recording.read, recording.duration_ms),
            )
            inputs = replace(inputs, second_opinion=lambda spans: asked.extend(spans) or [])
            align(inputs, Settings(joint=JointSettings(doubt_below=doubt)))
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


def test_a_line_of_too_many_words_is_named_as_such_and_its_neighbours_are_timed(sample):
    path = sample / "transcripts/childes/Eng-NA/Synthetic/Ben/040600.cha"
    put(path, path.read_text().replace("@End", f"*CHI:\t{'and then ' * 300}.\n@End"))
    release = curated(sample)
    assert Reason.LINE_TOO_LONG in release.left_out["reason"].to_pylist()
    timed = [row["start_ms"] is not None for row in release.utterances.to_pylist() if "Ben" in row["recording_id"]]
    assert timed == [True] * 10 + [False]


def test_a_higher_least_confidence_keeps_only_the_surer_lines(sample):
    rows = curated(sample).utterances.to_pylist()
    least = float(np.median([row["confidence"] for row in rows if row["start_ms"]])) + 0.0005
    strict = curated(sample, settings=Settings(joint=JointSettings(min_confidence=least))).utterances.to_pylist()
    assert [bool(row["start_ms"]) for row in strict] == [
        bool(row["start_ms"]) and row["confidence"] > least for row in rows
    ]


def test_stored_streams_are_aligned_without_torch(sample):
    rough_streams(sample / "streams")
    code = (
        "import sys; from childes_aligned import curate\n"
        "print(set(curate('transcripts', 'media', 'out', streams='streams', jobs=1).clips['config'].to_pylist()) == {'general', 'asr'}, 'torch' in sys.modules)"
    )
    assert run(sys.executable, "-c", code, cwd=sample, env={"USE_TORCH": "0"}).stdout.split() == ["True", "False"]
