import re
import sys

import pytest
from praatio import textgrid

from childes_aligned import ChildesAlignedWarning, curate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.align.registry import ALIGNERS, Method
from childes_aligned.curation.release.curator import Curator
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import Span, Timing
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from tests.making import encode, put, rough_streams, run, tree, true_lines

BEN = "childes/Eng-NA/Synthetic/Ben/040600"


@pytest.fixture
def go(sample):
    options = {
        "transcripts": sample / "transcripts",
        "media_root": sample / "media",
        "out": sample / "out",
        "configs": ["general"],
    }
    rough_streams(sample / "streams")
    return lambda **more: curate(**{**options, "streams": sample / "streams", "method": "beacon", **more})


@pytest.mark.parametrize("method", ["beacon", "joint"])
def test_stored_streams_are_only_read_and_need_no_torch(sample, method):
    before = tree(rough_streams(sample / "streams"))
    code = (
        "import sys, childes_aligned as c\n"
        f"r = c.curate('transcripts', 'media', 'out', method={method!r}, streams='streams', configs=['general'])\n"
        "print(r.info['ensemble'], len(r.clips) > 20, 'torch' in sys.modules)"
    )
    assert run(sys.executable, "-c", code, cwd=sample).stdout.strip() == "['one', 'three', 'two'] True False"
    assert tree(sample / "streams") == before


def test_an_empty_stream_is_outvoted_and_reported_and_a_missing_one_fails_only_its_recording(go, sample):
    put(sample / f"streams/one/{BEN}.ctm", "")
    next((sample / "streams/two").rglob("Dev/*.ctm")).unlink()
    release = go()
    assert [(r["recording_id"].split("/")[3], r["reason"], r["fault"]) for r in release.left_out.to_pylist()] == [
        ("Dev", "failed", True),
        ("Ben", "empty stream", False),
    ]
    assert "Synthetic/ben" in release.clips["child_id"].to_pylist()


def test_only_what_changed_is_done_again(go, sample, monkeypatch):
    go()
    done, result = [], Curator._result
    monkeypatch.setattr(
        Curator, "_result", lambda self, t, *rest: done.append(t.recording_id) or result(self, t, *rest)
    )
    path = sample / f"transcripts/{BEN}.cha"
    path.write_text(path.read_text().replace("monkeys", "donkeys"))
    assert "donkeys" in " ".join(go().clips["text"].to_pylist())
    assert done == [BEN]


def test_corrected_transcripts_differ_only_in_bullets_and_media_status(go, sample):
    path = sample / f"transcripts/{BEN}.cha"
    text = (
        path.read_text()
        .replace("three elephants", "three \x151_2\x15\n\telephants")
        .replace("@End", "%com:\tx \x155_6\x15\n*CHI:\tunsaid . \x157_9\x15\n@End")
    )
    put(path, "\ufeff" + text.replace("\n", "\r\n"))
    before = tree(sample / "transcripts")
    release = go(corrected=sample / "new")
    for name, old in before.items():
        new = (sample / "new" / name).read_bytes()
        assert re.sub(rb" \x15\d+_\d+\x15", b"", new) == re.sub(rb" \x15\d+_\d+\x15|, unlinked", b"", old)
    spans = [
        row["start_ms"] and (row["start_ms"], row["end_ms"])
        for row in release.utterances.to_pylist()
        if row["recording_id"] == BEN
    ]
    assert [line.bullet for line in read_chat(Source.of(sample / f"new/{BEN}.cha")).utterances] == spans
    assert b"x \x155_6\x15" in (sample / f"new/{BEN}.cha").read_bytes()
    assert len(textgrid.openTextgrid(str(sample / f"new/{BEN}.TextGrid"), False).getTier("CHI").entries) == 6
    for folder in (sample / "transcripts", sample / "transcripts/../transcripts"):
        with pytest.raises(UsageError, match="never replace the input"):
            go(corrected=folder)
    assert tree(sample / "transcripts") == before


def test_a_table_of_speaker_and_text_is_curated_like_chat(go, sample):
    rows = [
        f"{r['recording_id']}\t{'child' if r['speaker'] == 'CHI' else 'adult'}\t{r['text']}\n" for r in true_lines()
    ]
    from_table = go(
        transcripts=put(sample / "talk.tsv", "Recording\tSpeaker\tText\n" + "".join(rows)), out=sample / "table"
    )
    columns = ["clip_id", "text", "child_id"]
    assert from_table.clips.select(columns) == go().clips.select(columns)


def midpoints(inputs, settings):
    """An aligner that puts every line in the middle of its recording."""
    middle = inputs.recording.duration_ms // 2
    return Decision([Timing(Span(middle, middle + 900), LineStatus.RECOVERED)] * len(inputs.transcript.utterances))


def test_a_new_aligner_is_one_module_and_one_row(go, monkeypatch):
    monkeypatch.setitem(sys.modules, "childes_aligned.curation.align.middle", sys.modules[__name__])
    monkeypatch.setitem(ALIGNERS, "middle", Method("middle:midpoints", "Each line is in the middle.", most_models=0))
    release = go(method="middle")
    assert (release.info["method"], release.info["ensemble"]) == ("middle", [])
    assert {row["end_ms"] - row["start_ms"] for row in release.utterances.to_pylist()} == {900}


def test_corrected_copies_that_were_edited_since_are_kept_and_none_is_read_as_input(go, sample):
    corrected = sample / "transcripts/checked"
    go(corrected=corrected)
    edited = put(corrected / f"{BEN}.TextGrid", "my own work")
    before = tree(corrected)
    with pytest.warns(ChildesAlignedWarning, match=r"(?s)were changed after.*040600.TextGrid"):
        release = go(corrected=corrected, method="joint")
    assert len(release.recordings) == 5
    assert edited.read_text() == "my own work"
    assert tree(corrected)[f"{BEN}.cha"] != before[f"{BEN}.cha"]


@pytest.mark.parametrize("method", ["beacon", "joint"])
@pytest.mark.parametrize("shift_ms", [3000, -1500])
def test_brought_streams_are_refused_on_media_that_have_shifted(go, sample, method, shift_ms):
    with Recording(sample / f"media/{BEN}.mp3") as recording:
        shifted = recording.read(Span(-shift_ms, recording.duration_ms))
    encode(sample / f"media/{BEN}.wav", shifted[None])
    (fault,) = (row for row in go(method=method).left_out.to_pylist() if row["fault"])
    assert (fault["recording_id"], fault["reason"]) == (BEN, "stream out of step with the media")
    assert float(re.search(r"come ([\d.]+) s", fault["detail"])[1]) == pytest.approx(abs(shift_ms) / 1000, abs=0.2)


def test_a_very_long_line_is_not_said_to_have_no_words(go, sample):
    path = sample / f"transcripts/{BEN}.cha"
    put(path, path.read_text().replace("@End", f"*CHI:\t{'and then ' * 250}.\n@End"))
    assert "no words" not in go(method="joint").left_out["reason"].to_pylist()


def test_the_next_version_inherits_the_method_configs_and_settings_unless_told_otherwise(go, sample):
    first = go(models=["one", "two"], settings={"beacon.min_votes": "2", "clips.padding_ms": 0})
    inputs = {"transcripts": sample / "transcripts", "media_root": sample / "media", "streams": sample / "streams"}
    for options in ({"out": sample / "out"}, {"out": sample / "next", "previous": sample / "out"}):
        again = curate(**inputs, **options)
        assert (again.making, again.clips) == (first.making, first.clips)
    changed = curate(**inputs, out=sample / "next", settings={"clips.padding_ms": 100}).info["parameters"]
    assert (changed["beacon"]["min_votes"], changed["clips"]["padding_ms"]) == (2, 100)
    afresh = curate(**inputs, out=sample / "next", configs=["general"], fresh=True)
    assert (afresh.version, afresh.info["method"], afresh.info["parameters"]["clips"]["padding_ms"]) == (
        "1.0.0",
        "joint",
        500,
    )
