import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile
import soxr

from childes_aligned import ChildesAlignedWarning, load_dataset, locate, rebuild
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.records import Span
from tests.making import babble, encode, put, true_lines


@pytest.fixture
def old_clips(sample):
    """Clips as they survive from an old project, and the line that each was cut from."""
    rows = [row for row in true_lines() if row["speaker"] == "CHI" and row["end_ms"] - row["start_ms"] > 1300][::3][:5]
    audio = [
        Recording(sample / "media" / f"{row['recording_id']}.mp3").read(Span(row["start_ms"], row["end_ms"]))
        for row in rows
    ]
    encode(sample / "clips/plain.wav", audio[0][None])
    encode(sample / "clips/inside plain.flac", audio[0][None, 1600:-1600])
    encode(sample / "clips/phone.wav", soxr.resample(audio[1], 16_000, 8000)[None] * 0.2, 8000)
    encode(sample / "clips/lossy.mp3", audio[2][None], bit_rate=32_000)
    encode(sample / "clips/spliced.wav", np.delete(audio[3], slice(9000, 12_000))[None])
    encode(sample / "clips/foreign.wav", babble(1.5))
    put(sample / "clips/broken.wav", "junk")
    return dict(zip(["plain.wav", "phone.wav", "lossy.mp3", "spliced.wav"], rows, strict=False))


def test_clips_are_traced_with_no_hint_and_only_plain_ones_are_cut_again(sample, old_clips):
    located = locate(sample / "clips", sample / "media", sample / "r", transcripts=sample / "transcripts")
    traces = {trace.clip: trace for trace in located.traces}
    assert {name: trace.outcome for name, trace in traces.items()} == {
        **dict.fromkeys(["plain.wav", "phone.wav", "lossy.mp3"], "recut"),
        "spliced.wav": "manual_edit",
        "inside plain.flac": "copy",
        "foreign.wav": "dropped",
    }
    for name, row in old_clips.items():
        assert traces[name].recording_id == row["recording_id"]
        assert abs(traces[name].offset_ms - row["start_ms"]) <= (200 if name == "spliced.wav" else 1)
    assert traces["phone.wav"].bandwidth_hz < 4100
    assert [row["recording_id"] for row in located.release.left_out.to_pylist() if row["fault"]] == ["broken.wav"]
    assert not list((sample / "r").rglob("*.wav"))
    assert (located.manual_folder / "spliced.wav").read_bytes() == (sample / "clips/spliced.wav").read_bytes()
    assert pq.read_table(located.manual_folder / "located.parquet")["split"].null_count == 0
    with pytest.warns(ChildesAlignedWarning, match=r"(?s)times cannot give them.*spliced\.wav"):
        rebuild(sample / "r", sample / "media", sample / "out")
    (again,) = (row for row in load_dataset(sample / "out", split="all") if row["source_clip"] == "plain.wav")
    assert np.allclose(again["audio"]["array"], soundfile.read(sample / "clips/plain.wav")[0], atol=1e-4)
    assert again["child_age"] == "3;02.10"


def test_a_hint_names_a_line_or_candidates_and_a_wrong_one_matches_nothing(sample, old_clips):
    plain, phone = old_clips["plain.wav"], old_clips["phone.wav"]
    hints = f"Clip,Recording,Index,Label\nplain,{plain['recording_id']},{plain['utterance_index']},tower\n"
    hints += f"phone.wav,{plain['recording_id']},1,\nphone.wav,{phone['recording_id']},,\nlossy.mp3,{plain['recording_id']},1,\n"
    located = locate(
        sample / "clips",
        sample / "media",
        sample / "r",
        transcripts=sample / "transcripts",
        hints=put(sample / "h.csv", hints),
    )
    traces = {trace.clip: (trace.match, trace.label) for trace in located.traces}
    assert [traces[name] for name in ("plain.wav", "phone.wav", "lossy.mp3")] == [
        ("located", "tower"),
        ("matched", ""),
        ("unmatched", ""),
    ]


def test_a_release_narrows_the_search_and_a_copied_recording_makes_a_match_only_probable(sample, old_clips):
    shutil.copytree(sample / "media/childes/Eng-NA/Synthetic/Ada", sample / "media/childes/Eng-NA/Synthetic/Zoe")
    for candidates, match in ((sample / "release", "matched"), (None, "matched_probable")):
        traces = locate(sample / "clips", sample / "media", sample / "r", candidates=candidates).traces
        assert next(trace.match for trace in traces if trace.clip == "plain.wav") == match


@pytest.mark.parametrize("times", ["soon,900", "2000,1000", "1000,"])
def test_bad_times_in_a_hint_are_a_fault(sample, old_clips, times):
    hints = f"clip,recording_id,start_ms,end_ms\nplain,{old_clips['plain.wav']['recording_id']},{times}\n"
    release = locate(sample / "clips", sample / "media", sample / "r", hints=put(sample / "h.csv", hints)).release
    assert any(row["fault"] and "h.csv, line 2" in row["detail"] for row in release.left_out.to_pylist())
