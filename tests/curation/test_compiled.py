import sys

from tests.making import put, run

HEADER = "from childes_aligned.curation.compiled import compiled\n"


def test_a_cached_function_is_compiled_again_when_one_that_it_calls_has_changed(tmp_path):
    put(tmp_path / "outer.py", f"{HEADER}from inner import value\n@compiled\ndef doubled(): return 2 * value()\n")
    for value in (1, 20):
        put(tmp_path / "inner.py", f"{HEADER}@compiled\ndef value(): return {value}\n")
        printed = run(sys.executable, "-c", "import outer; print(outer.doubled())", cwd=tmp_path).stdout
        assert int(printed) == 2 * value
