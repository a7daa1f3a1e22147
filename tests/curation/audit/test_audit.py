import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from childes_aligned import ChildesAlignedError, ChildesAlignedWarning, Release, evaluate, import_release, push
from childes_aligned.curation.audit.estimates import Tally, figures_of, rate_of
from childes_aligned.curation.audit.population import population_of
from childes_aligned.curation.audit.records import AuditVerdict
from childes_aligned.curation.audit.sampling import draw_audit
from childes_aligned.curation.audit.storage import read_audits, write_audits
from childes_aligned.curation.audit.summary import audit_summary, sentences_of
from childes_aligned.curation.report.page_edits import PageEdits
from tests.making import put


def population(confidence, months=30.0):
    count = len(confidence)
    return pa.table(
        {
            "recording_id": ["a"] * count,
            "utterance_index": np.arange(count),
            "start_ms": np.arange(count) * 1000,
            "end_ms": np.arange(count) * 1000 + 500,
            "confidence": pa.array(confidence, pa.float32()),
            "age_months": np.broadcast_to(months, count),
        }
    )


def judged(audit, is_error):
    verdicts = (AuditVerdict.WRONG if is_error(line) else AuditVerdict.RIGHT for line in audit.sample)
    return audit._replace(
        sample=tuple(line._replace(verdict=verdict) for line, verdict in zip(audit.sample, verdicts, strict=True))
    )


@settings(max_examples=40)
@given(st.lists(st.none() | st.floats(0, 1, width=32), min_size=1, max_size=60), st.integers(0, 99), st.integers(1, 60))
def test_a_sample_is_repeatable_has_no_line_twice_and_begins_with_every_stratum(confidence, seed, size):
    audit = draw_audit(population(confidence), "1", seed, size)
    whole = draw_audit(population(confidence), "1", seed, 60)
    assert audit.sample == whole.sample[:size] and audit.population == len(confidence)
    assert sorted(line.utterance_index for line in whole.sample) == list(range(len(confidence)))
    assert {line.stratum for line in whole.sample[: len(whole.strata)]} == set(range(len(whole.strata)))


def test_a_line_is_in_the_band_whose_min_confidence_keeps_it():
    strata = draw_audit(population([0.7, 0.9, 0.949, 0.95, 1, None]), "1", 0, 1).strata
    assert [stratum[1:] for stratum in strata] == [(0.7, 1), (0.9, 2), (0.95, 2), (None, 1)]


def test_another_seed_or_other_lines_give_an_unrelated_sample():
    first, *others = (
        {line.utterance_index for line in draw_audit(population([0.9] * lines), "1", seed, 50).sample}
        for lines, seed in ((5000, 0), (5000, 1), (4999, 0))
    )
    assert all(len(first & other) < 5 for other in others)


@pytest.mark.parametrize("errors", [0, 1, 17, 100])
def test_one_large_stratum_has_the_exact_binomial_interval(errors):
    rate = rate_of([Tally(10**12, 100, errors, 0)])
    assert rate == pytest.approx((errors / 100, *binomtest(errors, 100).proportion_ci()), abs=1e-6)


@st.composite
def tallies(draw):
    lines = draw(st.integers(1, 10_000))
    heard = draw(st.integers(0, min(lines, 200)))
    errors = draw(st.integers(0, heard))
    return Tally(lines, heard, errors, draw(st.integers(0, heard - errors)))


@given(st.lists(tallies(), min_size=1, max_size=6))
def test_the_interval_holds_the_estimate_and_hearing_everything_leaves_no_doubt(strata):
    rate = rate_of(strata)
    if rate is None:
        assert all(tally.heard == tally.unsure for tally in strata)
        return
    assert 0 <= rate.low <= rate.estimate <= rate.high <= 1
    census = [Tally(tally.heard, tally.heard, tally.errors, 0) for tally in strata if tally.heard]
    true = sum(tally.errors for tally in census) / sum(tally.lines for tally in census)
    assert rate_of(census) == pytest.approx((true, true, true))


def test_what_was_not_judged_widens_the_interval():
    sure = rate_of([Tally(9000, 100, 0, 0)])
    assert rate_of([Tally(9000, 100, 0, 20)]).high > 0.2 > sure.high
    assert rate_of([Tally(9000, 100, 0, 0), Tally(1000, 0, 0, 0)]).high > 0.1


@pytest.mark.parametrize("chance_of_error", [lambda c: 1 - c, lambda c: 0.02 + 0 * c, lambda c: 0.2 * (c > 0.95)])
def test_the_estimate_is_unbiased_and_its_interval_covers_the_truth(chance_of_error):
    random = np.random.default_rng(0)
    confidence = random.beta(6, 0.7, 3000)
    is_error = random.random(3000) < chance_of_error(confidence)
    lines = population(confidence, random.choice([20.0, 30.0, 50.0], 3000, p=[0.05, 0.8, 0.15]))
    audits = (draw_audit(lines, "1", seed, 150) for seed in range(120))
    rates = [figures_of(judged(audit, lambda line: is_error[line.utterance_index])).whole.errors for audit in audits]
    assert np.mean([rate.estimate for rate in rates]) == pytest.approx(is_error.mean(), abs=0.008)
    assert np.mean([rate.low <= is_error.mean() <= rate.high for rate in rates]) >= 0.95


@pytest.mark.parametrize(
    ("errors_below", "size", "sentence"),
    [
        (0.8, 200, "The suggested min_confidence is 0.8, which keeps 50% of the lines, with an error rate of 0.0%"),
        (0, 200, "No min_confidence is needed"),
        (2, 200, "No min_confidence is known"),
        (0.8, 10, "Too few lines"),
    ],
)
def test_the_suggestion_is_the_lowest_min_confidence_that_reaches_the_target(errors_below, size, sentence):
    confidence = [0.4, 0.75, 0.85, 0.99] * 500
    audit = draw_audit(population(confidence), "1", 0, size)
    audit = judged(audit, lambda line: confidence[line.utterance_index] < errors_below)
    assert sentences_of(figures_of(audit))[-1].startswith(sentence)


def test_if_no_min_confidence_reaches_the_target_the_nearest_is_suggested():
    audit = draw_audit(population([0.4, 0.99] * 50), "1", 0, 100)
    audit = judged(audit, lambda line: line.utterance_index % 2 == 0 or line.utterance_index < 10)
    assert sentences_of(figures_of(audit))[-1] == (
        "The suggested min_confidence is 0.95, which keeps 50% of the lines, with an error rate of 10.0% "
        "(95% interval: 10.0% to 10.0%). No value is known to bring it down to 5%."
    )


def test_a_verdict_after_a_skipped_line_does_not_count():
    audit = judged(draw_audit(population([0.9] * 50), "1", 0, 10), lambda line: False)
    sample = (*audit.sample[:3], audit.sample[3]._replace(verdict=None), *audit.sample[4:])
    assert figures_of(audit._replace(sample=sample)).whole.heard == 3


def test_an_audit_outlasts_corrections_with_the_same_rate_but_not_new_times(sample):
    release = import_release(sample / "transcripts", sample / "out")
    assert audit_summary(release) is None
    audit = draw_audit(population_of(release), release.version, 0, 100)
    wrong = audit.sample[:5]
    write_audits(sample / "out/audit.json", [judged(audit, lambda line: line in wrong)])
    before = audit_summary(release)
    assert f"{audit.population} of the {audit.population} " in before and f"is {5 / audit.population:.1%}" in before

    page = PageEdits(release, sample / "edits.json")
    for row in release.utterances.to_pylist():
        if any(line[:2] == (row["recording_id"], row["utterance_index"]) for line in wrong):
            page.save({**row, "verdict": "reject"})
    after = audit_summary(import_release(sample / "transcripts", sample / "out", edits=page.path))
    assert after.startswith(before) and "an earlier version" in after

    (sample / "out/audit.json").rename(sample / "release/audit.json")
    with pytest.warns(ChildesAlignedWarning, match="an audit of other times"):
        assert audit_summary(Release(sample / "release")) is None


def test_evaluate_and_the_card_give_the_figure_and_the_verdicts_stay_at_home(sample, hub):
    release = Release(sample / "release")
    audit = draw_audit(population_of(release), release.version, 0, 20)
    write_audits(sample / "release/audit.json", [judged(audit, lambda line: line == audit.sample[0])])
    summary = audit_summary(release)
    assert "sample of 20 of the" in summary and summary in str(evaluate([sample / "release"]))
    push(sample / "release", "lab/times", "v1", permission=True)
    files = hub.files("lab/times")
    assert summary in files["README.md"].decode() and "audit.json" not in files


def test_a_version_in_a_new_folder_inherits_the_audit(sample):
    first = import_release(sample / "transcripts", sample / "first")
    write_audits(sample / "first/audit.json", [judged(draw_audit(population_of(first), "1", 0, 9), lambda line: False)])
    second = import_release(sample / "transcripts", sample / "second", previous=sample / "first")
    assert audit_summary(second) == audit_summary(first) is not None


@settings(max_examples=80)
@given(st.data())
def test_a_damaged_file_of_audits_gives_figures_or_names_the_file(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "audit.json"
    if not path.exists():
        audit = judged(draw_audit(population([0.4, 0.9, 0.9]), "1", 0, 3), lambda line: False)
        write_audits(path, [audit])
        assert read_audits(path) == [audit]
    saved = json.loads(path.read_text())
    audit = saved["audits"][0]
    record = data.draw(st.sampled_from([saved, audit, *audit["strata"], *audit["sample"]]))
    values = st.none() | st.integers(-2, 3) | st.floats() | st.text(max_size=2) | st.just([]) | st.just(10**400)
    record[data.draw(st.sampled_from(sorted(record)))] = data.draw(values)
    try:
        audits = read_audits(put(path.with_name("damaged.json"), json.dumps(saved)))
    except ChildesAlignedError as error:
        assert "damaged.json" in str(error)
    else:
        assert all(figures_of(audit).whole.heard <= 3 for audit in audits)
