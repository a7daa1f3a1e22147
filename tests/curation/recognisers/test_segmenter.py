"""The segmenter's tracks, and the levelling of speech before the recogniser hears it."""

import numpy as np
import pytest

from childes_aligned import ChildesAlignedWarning
from childes_aligned.curation.recognisers.acoustics import segmenter
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.levelling import levelled
from tests.making import true_lines

BEN = "childes/Eng-NA/Synthetic/Ben/040600"


def segmented(audio):
    return segmenter.segment(lambda span: audio[16 * span.start_ms : 16 * span.end_ms], len(audio) // 16)


@pytest.fixture(scope="module")
def activity(audio):
    pytest.importorskip("onnxruntime")
    return segmented(audio) or pytest.skip(f"{segmenter.SOURCE} cannot be downloaded")


def test_the_segmenter_finds_each_line_whatever_the_gain(audio, activity):
    assert len(activity.speech) == len(audio) // 320
    spoken = np.zeros(len(activity.speech), bool)
    for row in (row for row in true_lines() if row["recording_id"] == BEN):
        own = slice(row["start_ms"] // 20, row["end_ms"] // 20)
        assert activity.speech[own].mean() > 0.6
        spoken[own] = True
    assert activity.speech[~spoken].mean() < 0.4
    assert np.abs(segmented(audio / 100).tracks - activity.tracks).max() < 0.02


def test_a_recording_shorter_than_a_window_is_segmented(audio, activity):
    assert segmented(audio[:48_000]).tracks.shape == (150, 3)


def test_activity_is_stored_without_loss(activity, tmp_path):
    activity.save(tmp_path / "a.npz")
    stored = Activity.load(tmp_path / "a.npz")
    assert np.array_equal(stored.tracks, activity.tracks)
    assert np.array_equal(stored.overlap, activity.overlap)


def test_a_segmenter_that_cannot_be_had_is_named_and_done_without(audio, tmp_path, monkeypatch):
    monkeypatch.setenv(segmenter.SOURCE_VARIABLE, str(tmp_path))
    with pytest.warns(ChildesAlignedWarning, match="could not be loaded"):
        assert segmented(audio) is None


@pytest.mark.parametrize("seed", range(10))
def test_a_voice_keeps_its_track_however_each_window_numbers_it(seed):
    random = np.random.default_rng(seed)
    voices = np.concatenate([random.permutation(3) for _ in range(20)]).repeat(20)
    truth = np.eye(4, dtype=np.float32)[voices]
    stitcher = segmenter.Stitcher(len(truth))
    for first in range(0, len(truth) - 299, 100):
        order = [*random.permutation(3), 3] if first else [0, 1, 2, 3]
        stitcher.add(first, truth[first : first + 300, order])
    assert stitcher.mean() == pytest.approx(truth, abs=1e-5)


def test_a_faint_voice_is_brought_up_to_a_loud_one_but_silence_is_not():
    tone = np.sin(2 * np.pi * 1000 * np.arange(32_000) / 16_000).astype(np.float32)
    loud, faint, silent = np.split(levelled([tone, tone / 10, tone / 10_000]), 3)
    assert faint.std() == pytest.approx(loud.std(), rel=0.02)
    assert silent.std() < loud.std() / 100
