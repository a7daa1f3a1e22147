import ast
import re
import sys

from tests.making import ROOT, run

LAYERS = ["metadata", "builder", "curation", "cli"]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def source_files():
    return [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def test_imports_point_one_way_and_the_first_two_layers_have_no_torch():
    for rank, layer in enumerate(LAYERS):
        forbidden = {*LAYERS[rank + 1 :], *(["torch", "transformers", "childes_aligned"] if rank < 2 else [])}
        for path in (ROOT / layer).rglob("*.py"):
            tops = {name.removeprefix("childes_aligned.").split(".")[0] for name in imported_by(path)}
            assert not tops & forbidden, path


def test_the_private_names_of_libraries_are_used_only_in_the_modules_called_internals():
    users = set()
    for path in source_files():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute) and re.fullmatch(r"_[a-z]\w*", node.attr):
                if re.match(r"(torch|datasets|transformers)\b|.*\.config$", ast.unparse(node.value)):
                    users.add(path.name)
            elif isinstance(node, ast.ImportFrom) and any(re.match("_[A-Za-z]", alias.name) for alias in node.names):
                users.add(path.name)
    assert users == {"internals.py"}


def test_importing_changes_no_environment_variable_and_allocates_no_large_block():
    code = (
        "import os, sys, tracemalloc, av, datasets, numpy, pyarrow.parquet, scipy.signal\n"
        "before = dict(os.environ)\n"
        "from childes_aligned import *\n"
        # Memory is traced on a second import of our modules alone, because compiling a library takes megabytes.
        "for name in [name for name in sys.modules if name.startswith('childes_aligned')]: del sys.modules[name]\n"
        "tracemalloc.start()\n"
        "from childes_aligned import *\n"
        "held, peak = tracemalloc.get_traced_memory()\n"
        "print(dict(os.environ) == before, peak - held < 4 << 20)"
    )
    assert run(sys.executable, "-c", code, env={"USE_TORCH": "0"}).stdout.split() == ["True", "True"]


def test_loading_clips_imports_nothing_that_only_alignment_needs(made):
    code = (
        "import sys; from childes_aligned import load_dataset\n"
        "for streaming in (False, True):\n"
        "    print(len(list(load_dataset('release', media_root='media', split='test', streaming=streaming))))\n"
        "unwanted = ('torch', 'numba', 'scipy.fft', 'pylangacq', 'rapidfuzz', 'jiwer', 'num2words', 'childes_aligned.curation')\n"
        "print([name for name in unwanted if name in sys.modules])"
    )
    assert run(sys.executable, "-c", code, cwd=made, env={"USE_TORCH": "0"}).stdout.split() == ["5", "5", "[]"]
