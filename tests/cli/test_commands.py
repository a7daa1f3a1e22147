import ast
import re
import shlex
import sys

import pytest

import childes_aligned
from childes_aligned import Release
from childes_aligned.cli.main import main, parser
from tests.making import CLI, ROOT, media_file, put, rough_streams, run

LAYERS = ["metadata", "builder", "curation", "cli"]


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


def test_imports_point_one_way_and_the_first_two_layers_have_no_torch():
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                names = (
                    [alias.name for alias in node.names]
                    if isinstance(node, ast.Import)
                    else [getattr(node, "module", None) or ""]
                )
                tops = {name.removeprefix("childes_aligned.").split(".")[0] for name in names}
                assert not tops & {
                    *LAYERS[rank + 1 :],
                    *(["torch", "transformers", "childes_aligned"] if rank < 2 else []),
                }, path


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/python.md").read_text()
    for name in childes_aligned.__all__:
        assert getattr(childes_aligned, name) is not None
        assert f"`{name}" in manual


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_TORCH = "<!-- needs torch -->"
NEEDS_MORE = "<!-- parsed only -->"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_examples_run_on_the_sample(page, sample, monkeypatch):
    """Examples that need large models, a cluster, a browser or the Hub are marked, and only parsed."""
    monkeypatch.chdir(rough_streams(sample / "streams").parent)
    put(sample / "timestamps.csv", "recording_id,t0,t1,text\nSynthetic/Ben/040600,1.5,3,hi\n")
    childes_aligned.rebuild("release", "media", "old-clips", configs=["general"], format="wav")
    text, names = page.read_text(), {}
    for marked, kind, code in re.findall(rf"(?s)({NEEDS_MORE}\n|{NEEDS_TORCH}\n)?```(sh|python)\n(.*?)```", text):
        if marked.strip() == NEEDS_TORCH:
            pytest.importorskip("accelerate")
            exec(re.sub(r"max_steps=\d+", "max_steps=2", code), names)
        elif kind == "python":
            ast.parse(code) if marked else exec(code, names)
        for line in re.findall(r"(?m)^childes-aligned (.*)", code.replace("\\\n", "")) if kind == "sh" else ():
            arguments = shlex.split(line, comments=True)
            assert callable(parser().parse_args(arguments).handler) if marked else main(arguments) == 0, line
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link
