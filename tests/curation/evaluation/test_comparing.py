import sys

import pytest

from childes_aligned import baselines, evaluate, sweep
from tests.making import put, rough_streams, run, true_lines

BEN = "childes/Eng-NA/Synthetic/Ben/040600"


@pytest.fixture
def truth(sample):
    rows = [
        f"{r['recording_id']},{r['utterance_index']},{r['speaker']},{r['start_ms']},{r['end_ms']}\n"
        for r in true_lines()
    ]
    return put(sample / "truth.csv", "recording_id,utterance_index,speaker,start_ms,end_ms\n" + "".join(rows))


def test_the_baselines_are_compared_overall_and_by_group(sample, truth):
    releases = baselines(sample / "transcripts", sample / "media", rough_streams(sample / "streams"), sample / "all")
    evaluation = evaluate(releases, truth=truth)
    exact = {row.release: row.boundaries.exact_pct for row in evaluation.rows if row.by == "all"}
    assert list(exact) == ["own bullets", "FASA-style", "BEACON", "BEACON with merging", "joint"]
    assert exact["own bullets"] < 10 < 80 < min(exact["FASA-style"], exact["BEACON"], exact["joint"])
    for by in ("age", "corpus", "length"):
        own = [row for row in evaluation.rows if (row.release, row.by) == ("joint", by)]
        assert sum(row.boundaries.lines for row in own) == 26
    assert "4 to 5" in str(evaluation)


def test_a_sweep_covers_each_subset_and_threshold(sample, truth):
    put(rough_streams(sample / "streams") / f"two/{BEN}.ctm", "")
    rows = {
        row[:2]: row.lines
        for row in sweep(sample / "transcripts", sample / "media", sample / "streams", truth=truth).rows
    }
    assert (len(rows), rows[("one", "two"), 1], rows[("one", "two"), 2]) == (12, 26, 21)


def test_bounded_wer_loads_in_the_evaluate_library():
    pytest.importorskip("evaluate")
    code = "import evaluate, childes_aligned as c; m = evaluate.load(c.BOUNDED_WER)\n"
    code += "print(m.compute(references=['no', 'i have two'], predictions=['a b c d e', 'I have 2.']))"
    assert run(sys.executable, "-c", code, env={"HF_HUB_OFFLINE": "1"}).stdout.strip() == "0.25"
