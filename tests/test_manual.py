import ast
import inspect
import re
import shlex

import pytest

import childes_aligned
from childes_aligned.cli.main import COMMANDS, main, make_app
from tests.making import ROOT, put, rough_streams


@pytest.mark.parametrize("name", childes_aligned.__all__)
def test_every_public_name_and_argument_is_in_the_reference(name):
    shared, *sections = (ROOT / "docs/python.md").read_text().split("\n### ")
    assert f"`{name}`" in shared + "".join(sections)
    for section in (section for section in sections if section.startswith(f"`{name}`")):
        value = getattr(childes_aligned, name)
        for argument in inspect.signature(value).parameters if callable(value) else ():
            assert re.search(rf"`{argument}`|[(, ]{argument}[,)=]", shared + section), argument


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_TORCH = "<!-- needs torch -->"
NEEDS_MORE = "<!-- parsed only -->"


IS_OUTPUT = "<!-- output -->"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_examples_run_on_the_sample(page, sample, monkeypatch, capsys):
    """Examples that need large models, a cluster, a browser or the Hub are marked, and only parsed."""
    monkeypatch.chdir(rough_streams(sample / "streams").parent)
    put(sample / "timestamps.csv", "recording_id,t0,t1,text\nSynthetic/Ben/040600,1.5,3,hi\n")
    childes_aligned.rebuild("release", "media", "old-clips", configs=["general"], format="wav")
    names = {}
    for mark, kind, code in re.findall(r"(?s)(?:(<!-- [a-z ]+ -->)\n)?```(\w+)\n(.*?)```", page.read_text()):
        printed = capsys.readouterr().out
        if mark == IS_OUTPUT:
            assert printed == code
        elif mark == NEEDS_TORCH:
            pytest.importorskip("accelerate")
            exec(re.sub(r"max_steps=\d+", "max_steps=2", code), names)
        elif kind == "python":
            ast.parse(code) if mark == NEEDS_MORE else exec(code, names)
        elif kind == "sh":
            for line in re.findall(r"(?m)^childes-aligned (.*)", code.replace("\\\n", "")):
                arguments = shlex.split(line, comments=True)
                if mark == NEEDS_MORE:
                    assert make_app().parse_args(arguments)[0] is COMMANDS[arguments[0]], line
                else:
                    assert main(arguments) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
