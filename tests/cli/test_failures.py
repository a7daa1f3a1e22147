"""Whose fault it is, and how a command ends, when something is wrong or there is nothing to do."""

import json
import math
import os
import signal
import subprocess
import sys
import time
import urllib.request
from dataclasses import fields

import pytest

import childes_aligned as api
from childes_aligned.builder.audio import recording
from childes_aligned.cli.main import main
from childes_aligned.metadata import extras
from childes_aligned.metadata.errors import DefectError, MediaError, UsageError
from tests.making import CLI, babble, chat, encode, media_file, put, rough_streams, run


@pytest.fixture
def defect_in_decoding(made, monkeypatch):
    """One healthy file brings out a mistake in our code."""
    healthy, stock = media_file(made, 0), recording.refuse_stub

    def mistaken_function(path):
        return stock(path, no_such_argument=1) if path == healthy else stock(path)

    monkeypatch.setattr(recording, "refuse_stub", mistaken_function)
    monkeypatch.chdir(made)


@pytest.mark.parametrize(
    "command",
    [
        "check release --media-root media",
        "rebuild release --media-root media --out o --skip-missing",
        "import transcripts --media-root media --out r",
        "keywords transcripts --words word0 --media-root media --out r",
    ],
)
def test_a_defect_is_reported_as_ours_with_its_traceback(defect_in_decoding, capsys, command):
    assert main(command.split()) == 1
    said = "".join(capsys.readouterr())
    assert "defect in childes-aligned" in said
    assert "in mistaken_function" in said
    assert not any(blame in said for blame in ("damaged", "ownload", "in the input", "no usable media"))


@pytest.mark.parametrize("streaming", [False, True])
def test_skip_missing_does_not_pass_over_a_defect(defect_in_decoding, streaming):
    with pytest.raises((DefectError, TypeError), match="no_such_argument") as caught:
        list(api.load_dataset("release", media_root="media", split="all", streaming=streaming, skip_missing=True))
    assert not isinstance(caught.value, MediaError)


def test_a_defect_outside_the_work_on_a_recording_is_reported_too(monkeypatch, capsys):
    monkeypatch.setattr("childes_aligned.curation.demo.rebuild", lambda *_: {}["key"])
    assert main(["demo"]) == 1
    assert "unexpected KeyError. This is a defect" in capsys.readouterr().err


SETTINGS = [api.ClipSettings, api.AsrSettings, api.BeaconSettings, api.JointSettings, api.TrainingSettings]


@pytest.mark.parametrize("kind", SETTINGS)
def test_every_number_in_the_settings_is_checked(kind):
    for name in (field.name for field in fields(kind) if field.type in (int, float)):
        for value in (math.nan, math.inf, "1", None, 1 if name == "silence_dbfs" else -1):
            with pytest.raises(UsageError, match=f"{name} must be a"):
                kind(**{name: value})


@pytest.mark.parametrize("method", ["joint", "beacon"])
def test_a_setting_of_zero_is_refused_or_works(sample, method):
    kind, ben = {"joint": api.JointSettings, "beacon": api.BeaconSettings}[method], "childes/Eng-NA/Synthetic/Ben"
    streams = rough_streams(sample / "all")
    for model in streams.iterdir():
        put(sample / "streams" / model.name / "040600.ctm", (model / ben / "040600.ctm").read_text())
    refused = []
    for field in fields(kind):
        try:
            settings = api.Settings(**{method: kind(**{field.name: field.type(0)})})
        except UsageError:
            refused.append(field.name)
            continue
        options = {"method": method, "streams": sample / "streams", "configs": ["general"], "settings": settings}
        release = api.curate(sample / "transcripts" / ben, sample / "media", sample / field.name, **options)
        assert "defect" not in release.left_out["reason"].to_pylist(), field.name
    assert 0 < len(refused) < 5


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "transcripts/Lab/kid/s.cha", chat(("CHI", "more juice ."), ("MOT", "here you go ."), corpus="Lab"))
    encode(tmp_path / "media/Lab/kid/s.wav", babble(5))
    encode(tmp_path / "clips/foreign.wav", babble(1, seed=5))
    put(tmp_path / "streams/one/Lab/kid/s.ctm", "s 1 1.0 0.5 unrelated\n")
    assert main(["import", "transcripts", "--out", "none"]) == 0
    assert (
        main(
            "curate transcripts --media-root media --streams streams --config general --method beacon --out untimed".split()
        )
        == 0
    )


@pytest.mark.parametrize("release", ["none", "untimed"])
@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("check {} --media-root media", 0, "0 recordings"),
        ("evaluate {}", 0, "0.000"),
        ("import transcripts --out next --previous {}", 0, "No clips."),
        ("keywords transcripts --words juice --times {} --out k", 0, "No clips."),
        ("keywords transcripts --words absent --out k", 0, "No clips."),
        ("locate clips --media-root media --candidates {} --out l", 0, "1 unmatched"),
        ("rebuild {} --media-root media --out o", 2, "has no clips"),
        ("push {} --repo a/b --tag v1", 2, "has no clips"),
    ],
)
def test_a_release_with_no_clips_is_an_ordinary_case(empty, capsys, release, command, status, message):
    capsys.readouterr()
    assert main(command.format(release).split()) == status
    assert message in "".join(capsys.readouterr())


@pytest.mark.parametrize("release", ["none", "untimed"])
def test_a_release_with_no_clips_has_a_page_and_says_so_when_loaded(empty, release):
    with api.report(release, "media") as server:
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert json.load(fetch(server.url + "overview"))["configs"] == []
    with pytest.raises(UsageError, match="has no clips"):
        api.load_dataset(release, media_root="media")


def test_a_tilde_is_the_home_folder_in_every_path(sample, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(sample))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    rough_streams(sample / "streams")
    put(sample / "children.csv", "recording_id,child_id\nSynthetic/Ada,ada\n")
    put(sample / "edits.json", '{"format": "childes-aligned edits 1", "edits": []}')
    put(
        sample / "truth.csv",
        "recording_id,utterance_index,start_ms,end_ms\nchildes/Eng-NA/Synthetic/Ben/040600,1,0,900\n",
    )
    inputs = "~/transcripts --media-root ~/media"
    for command in (
        "demo --out ~/demo",
        f"import {inputs} --out ~/a --children ~/children.csv --edits ~/edits.json",
        f"curate {inputs} --out ~/b --previous ~/a --streams ~/streams --config general --corrected ~/c --method beacon",
        "rebuild ~/b --media-root ~/media --out ~/d",
        "verify ~/d --media-root ~/media",
        f"keywords {inputs} --words mama --times ~/b --window utterance --out ~/e",
        "evaluate ~/b --truth ~/truth.csv",
        "evaluate --truth ~/truth.csv --sweep --transcripts ~/transcripts --media-root ~/media --streams ~/streams",
    ):
        assert main(command.split()) == 0, command
    assert len(api.load_dataset("~/release", media_root="~/media", split="all", cache_dir="~/cache")) > 20
    assert not list((tmp_path / "elsewhere").iterdir())


def test_every_public_name_imports_without_torch():
    code = "import sys; from childes_aligned import *; print(TrainingSettings().steps, 'torch' in sys.modules)"
    assert run(sys.executable, "-c", code, env={"USE_TORCH": "0"}).stdout.strip() == "4000 False"


def test_training_without_its_packages_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(api.ChildesAlignedError, match=r'pip install "\.\[training\]"'):
        api.finetune("release", "whisper", "out")


def test_whisperx_is_never_recommended_beside_another_extra(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(api.ChildesAlignedError, match=r'install "\.\[curation\]".*environment of its own'):
        extras.require_extras("This", ["curation", "whisperx"])


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
@pytest.mark.parametrize("delay_s", [0.3, 0.7, 1.2])
def test_ctrl_c_prints_no_traceback_even_from_workers(made, delay_s):
    rows = "".join(f"Toy/Kid{kid}/020304,{n},{n + 15_000},x\n" for kid in (2, 3) for n in range(3000))
    api.import_release(put(made / "t.csv", "recording_id,start_ms,end_ms,text\n" + rows), made / "long")
    command = [CLI, "rebuild", made / "long", "--media-root", made / "media", "--out", made / "out", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        time.sleep(delay_s)
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, said.strip()) == (130, "Interrupted. Run the same command again to go on.")
