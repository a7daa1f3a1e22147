import ast
import re
import shlex

import pytest

import childes_aligned
from childes_aligned.cli.main import COMMANDS, main, make_app
from tests.making import ROOT, put, rough_streams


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
            if marked:
                assert make_app().parse_args(arguments)[0] is COMMANDS[arguments[0]], line
            else:
                assert main(arguments) == 0, line
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link
