import csv
from itertools import pairwise

import numpy as np
import pytest

import childes_aligned as api
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.phones.pronunciation import guess_phones
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.metadata.records import Span, Timing, Utterance, Word
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.formats import read_transcript
from tests.making import true_lines

pytest.importorskip("pocketsphinx")
from childes_aligned.curation.align.phones.refining import with_phones


def refined(text, span=None, words=()):
    """The sample's line "I made a big tower", under another text."""
    row = next(row for row in true_lines() if row["text"] == "I made a big tower .")
    transcript = read_transcript(Source.of(SAMPLE / f"transcripts/{row['recording_id']}.cha"))
    transcript = type(transcript)(transcript.place, ("eng",), {}, (Utterance("CHI", text, speech_of(text)),))
    timing = Timing(span or Span(row["start_ms"], row["end_ms"]), LineStatus.RECOVERED, words=words)
    with Recording(SAMPLE / f"media/{row['recording_id']}.mp3") as recording:
        return with_phones(transcript, Decision([timing]), recording)


def test_a_word_in_no_dictionary_keeps_its_place_and_the_others_keep_their_phones():
    (known,) = refined("I made a big tower .").timings
    assert " ".join(phone.text for phone in known.phones) in (
        "AY M EY D AH B IH G T AW ER",
        "AY M EY D EY B IH G T AW ER",
    )
    for text, tolerance_ms in (("I made a biggg tower .", 30), ("I made a xxx tower .", 300)):
        (timing,) = refined(text).timings
        assert [word.text for word in timing.words] == list(speech_of(text).words)
        assert [phone.text for phone in timing.phones][-4:] == ["spn", "T", "AW", "ER"]
        assert np.abs(np.subtract([w.span for w in timing.words], [w.span for w in known.words])).max() <= tolerance_ms
    assert refined("I made a big tower .").timings == [known]
    assert guess_phones("wubbishe") == ["W", "AH", "B", "IH", "SH", "EH"]


def test_a_line_that_cannot_be_aligned_keeps_its_word_times_and_is_reported():
    words = (Word("supercalifragilistic", 100, 160),)
    decision = refined("supercalifragilistic .", Span(100, 160), words)
    assert (decision.timings[0].words, decision.timings[0].phones, len(decision.remarks)) == (words, (), 1)


def test_phones_fill_their_words_reach_the_clips_and_change_no_line(with_word_times):
    folder = with_word_times
    before = api.Release(folder / "curated").clips
    for child in ("Ada", "Cleo", "Dev"):
        for path in (folder / "transcripts").rglob(f"{child}/*.cha"):
            path.unlink()
    release = api.curate(
        folder / "transcripts", folder / "media", folder / "curated", streams=folder / "streams", phones=True
    )
    assert release.clips.to_pylist() == [row for row in before.to_pylist() if "Ben" in row["recording_id"]]
    assert release.making.choices.phones
    for row in api.open_clips(release, media_root=folder / "media", split="all", words=True):
        assert all(a["end_ms"] <= b["start_ms"] for a, b in pairwise(row["phones"]))
        for edge in ("start_ms", "end_ms"):
            assert {word[edge] for word in row["words"]} <= {phone[edge] for phone in row["phones"]}


def test_word_edges_of_real_speech_are_near_its_labellers(shared):
    """Two of the readers, inside their true lines."""
    with (shared / "words/words.tsv").open() as file:
        truth = list(csv.DictReader(file, delimiter="\t"))
    errors = []
    for name in sorted({row["recording_id"] for row in truth})[:2]:
        transcript = read_transcript(Source.of(shared / f"words/transcripts/{name}.cha"))
        lines = [[] for _ in transcript.utterances]
        for row in truth:
            if row["recording_id"] == name:
                lines[int(row["utterance_index"])].append(Span(int(row["start_ms"]), int(row["end_ms"])))
        timings = [Timing(Span(own[0].start_ms, own[-1].end_ms), LineStatus.ORIGINAL) for own in lines]
        with Recording(next((shared / "words/media").glob(f"{name}.*"))) as recording:
            found = with_phones(transcript, Decision(timings), recording).timings
        errors += [
            np.subtract(word.span, span)
            for timing, own in zip(found, lines, strict=True)
            for word, span in zip(timing.words, own, strict=True)
        ]
    assert np.abs(errors).mean() < 25
