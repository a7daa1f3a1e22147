import numpy as np
import pytest

from childes_aligned.curation.recognisers.word_errors import Errors
from childes_aligned.curation.training.scoring import Heard, compare


def heard(errors, speakers):
    return [Heard(speaker, Errors(100, count, 0, 0)) for count, speaker in zip(errors, speakers, strict=True)]


def test_the_bootstrap_interval_agrees_with_scipys():
    from scipy import stats

    random = np.random.default_rng(0)
    before = random.integers(20, 60, 40)
    after = (before * random.uniform(0.4, 1.1, 40)).astype(int)
    children = [f"child{number}" for number in range(40)]
    result = compare(heard(before, children), heard(after, children))

    def reduction(old, new):
        return 100 * (1 - new.sum() / old.sum())

    wanted = stats.bootstrap((before, after), reduction, paired=True, method="percentile", random_state=1)
    assert result["reduction_pct"] == pytest.approx(reduction(before, after), abs=0.01)
    assert result["reduction_95_pct"] == pytest.approx(list(wanted.confidence_interval), abs=0.5)


def test_the_clips_of_one_child_are_resampled_together():
    """Half of six children gain nothing and half lose every error, so 1 draw in 64 gives 0%, and 7 in 64 a sixth or less."""
    children = [f"child{number // 50}" for number in range(300)]
    before = [10] * 300
    after = [10] * 150 + [0] * 150
    by_child = compare(heard(before, children), heard(after, children))
    by_clip = compare(heard(before, [None] * 300), heard(after, [None] * 300))
    assert (by_child["resampled"], by_child["reduction_95_pct"]) == ("6 children", [16.67, 83.33])
    assert (by_clip["resampled"], by_clip["reduction_95_pct"]) == ("300 clips", pytest.approx([44.3, 55.7], abs=0.7))
