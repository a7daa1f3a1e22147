import inspect
import sys

import pytest

import childes_aligned as api
from childes_aligned import Release
from childes_aligned.cli.finetune_command import TrainingFlags
from childes_aligned.cli.main import COMMANDS, main
from tests.making import CLI, media_file, rough_streams, run


def test_the_demo_runs_offline_and_leaves_clips_to_play(tmp_path):
    assert "synthetic" in run(CLI, "demo", cwd=tmp_path, env={"HF_HUB_OFFLINE": "1"}).stdout
    assert len(list(tmp_path.glob("childes-aligned-demo/clip-*.wav"))) == 5


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("check release --media-root media", 1, "Kid0/020304: missing"),
        ("rebuild release --media-root media --out o", 1, "--skip-missing"),
        ("rebuild release --media-root media --out o --skip-missing --config asr", 0, "25 asr clips"),
        ("rebuild release --media-root media --out o --format mp9", 2, "No format 'mp9'"),
        ("rebuild release --media-root media --out o --sampling-rate 0", 2, "sampling rate"),
        ("rebuild release --media-root nowhere --out o", 2, "not a folder"),
        ("rebuild media --media-root media --out o", 1, "not a release"),
        ("import transcripts --out r --media-root media", 1, "media missing"),
        ("import transcripts --out r --config big", 2, "general and asr"),
        ("curate transcripts --media-root media --out r --set beacon.beam=5", 2, "joint.passes"),
        ("curate transcripts --media-root media --out r --shard 3/3", 2, "from 0 to n-1"),
    ],
)
def test_the_exit_status_and_message_fit_what_happened(made, monkeypatch, capsys, command, status, message):
    media_file(made, 0).unlink()
    monkeypatch.chdir(made)
    assert main(command.split()) == status
    assert message in "".join(capsys.readouterr())


def test_parameters_are_set_and_recorded(sample, monkeypatch):
    monkeypatch.chdir(rough_streams(sample / "s").parent)
    command = "curate transcripts --media-root media --out r --streams s --config general --method beacon"
    assert main([*command.split(), "--set", "beacon.trust_bullets=true", "--set", "clips.padding_ms=0"]) == 0
    parameters = Release("r").info["parameters"]
    assert (
        parameters["beacon"]["trust_bullets"],
        parameters["clips"]["padding_ms"],
        parameters["clips"]["stop_at_others"],
    ) == (True, 0, False)


def test_help_imports_nothing_heavy():
    code = "import sys, childes_aligned.cli.main; print({'numpy', 'pyarrow', 'torch', 'av'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout.strip() == "set()"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_the_defaults_of_its_function(name, capsys):
    assert main([name, "--help"]) == 0
    assert f"Usage: childes-aligned {name}" in capsys.readouterr().out
    in_python = inspect.signature(getattr(api, "import_release" if name == "import" else name)).parameters
    for option in inspect.signature(COMMANDS[name]).parameters.values():
        if option.name in in_python and isinstance(option.default, str | int | float):
            assert option.default == in_python[option.name].default, option.name


def test_the_training_options_have_the_defaults_of_their_record():
    assert api.TrainingSettings(**vars(TrainingFlags())) == api.TrainingSettings()


@pytest.mark.parametrize("command", ["dmo", "check release", "check release --media-root m --jobs two", "demo --big"])
def test_a_wrong_call_exits_with_2(command, capsys):
    assert main(command.split()) == 2
    assert "See --help" in capsys.readouterr().err


def test_a_name_that_the_terminal_cannot_show_does_not_stop_a_command(sample):
    folder = sample / "transcripts/childes/Eng-NA/Synthetic"
    (folder / "Ada").rename(folder / "小明")
    done = run(CLI, "import", "transcripts", "--out", "r", cwd=sample, env={"PYTHONIOENCODING": "cp1252"})
    assert "\\u5c0f\\u660e/030210" in done.stdout
