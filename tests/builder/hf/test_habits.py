"""What people do with any Hugging Face audio dataset, on each kind of source, with torchcodec and without."""

import io
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import datasets
import numpy as np
import pytest
import soundfile
import soxr
from datasets import Audio
from datasets.distributed import split_dataset_by_node

from childes_aligned import Release, load_dataset, push, rebuild
from tests.making import babble, full_decode, media_file, run

OTHER = (np.rint(babble(1, seed=77)[0] * 32768) / 32768).astype(np.float32)


@pytest.fixture(params=["without torchcodec", "with torchcodec"])
def torchcodec(request, monkeypatch):
    if request.param == "with torchcodec":
        pytest.importorskip("torchcodec.decoders")
    else:
        monkeypatch.setattr(datasets.config, "TORCHCODEC_AVAILABLE", False)
        monkeypatch.setitem(sys.modules, "torchcodec.encoders", None)
    return request.param == "with torchcodec"


@pytest.fixture(scope="module")
def true_clips(made_once):
    """The samples of each clip of the train split, from a full decode, by the clip's file name."""
    whole = {f"Kid{n}": full_decode(media_file(made_once, n)) / np.float32(32768) for n in range(6)}
    return {
        f"{row['clip_id']}.flac": whole[row["recording_id"].split("/")[3]][16 * row["start_ms"] : 16 * row["end_ms"]]
        for row in Release(made_once / "release").clips.to_pylist()
        if (row["config"], row["split"]) == ("asr", "train")
    }


@dataclass
class Case:
    path: object
    options: dict
    true_clips: dict
    folder: Path

    def load(self, **more):
        return load_dataset(self.path, "asr", split="train", **self.options, **more)

    def other(self):
        """A stock dataset of two rows."""
        wav = io.BytesIO()
        soundfile.write(wav, OTHER, 16_000, "PCM_16", format="WAV")
        columns = {"audio": [{"bytes": wav.getvalue(), "path": "other.wav"}] * 2, "text": ["other"] * 2}
        rows = datasets.Dataset.from_dict(columns).cast_column("audio", Audio(sampling_rate=16_000))
        return rows.to_iterable_dataset() if self.options["streaming"] else rows

    def check(self, rows, count=20, rate=16_000):
        clips = [row["audio"] for row in rows]
        assert len(clips) == count
        for audio in clips:
            wanted = OTHER if audio["path"] == "other.wav" else self.true_clips[str(audio["path"])]
            assert audio["sampling_rate"] == rate
            if rate == 16_000:
                assert np.array_equal(audio["array"], wanted)
            else:
                assert np.allclose(audio["array"], soxr.resample(wanted, 16_000, rate, "VHQ"), atol=1 / 32768)
        return [str(audio["path"]) for audio in clips]


def cast_to_another_rate(case):
    rows = case.load().cast_column("audio", Audio(sampling_rate=8000))
    assert rows.features["audio"] == Audio(sampling_rate=8000)
    case.check(rows, rate=8000)
    case.check(rows.cast_column("audio", Audio(sampling_rate=16_000)))


def cast_all_the_features(case):
    rows = case.load()
    case.check(rows.cast(datasets.Features({**rows.features, "audio": Audio(sampling_rate=8000)})), rate=8000)


def cast_after_a_filter(case):
    case.check(case.load().filter(lambda row: True).cast_column("audio", Audio(sampling_rate=8000)), rate=8000)


def cast_to_bytes(case):
    clips = [row["audio"] for row in case.load().cast_column("audio", Audio(decode=False))]
    assert len(clips) == 20
    for audio in clips:
        assert set(audio) == {"bytes", "path"}
        samples, _ = soundfile.read(io.BytesIO(audio["bytes"]), dtype="float32")
        assert np.array_equal(samples, case.true_clips[audio["path"]])


def load_at_another_rate(case):
    rows = case.load(sampling_rate=8000)
    assert rows.features["audio"].sampling_rate == 8000
    case.check(rows, rate=8000)


def concatenate_in_either_order(case):
    ours = case.load().select_columns(["audio", "text"])
    assert case.check(datasets.concatenate_datasets([ours, case.other()]), 22)[-2:] == ["other.wav"] * 2
    assert case.check(datasets.concatenate_datasets([case.other(), ours]), 22)[:2] == ["other.wav"] * 2


def interleave_after_a_cast(case):
    ours = case.load().filter(lambda row: True).cast_column("audio", Audio(sampling_rate=16_000))
    for parts, other_at in (([ours, case.other()], 1), ([case.other(), ours], 0)):
        mixed = datasets.interleave_datasets(parts, stopping_strategy="all_exhausted")
        assert case.check(islice(mixed, 4), 4)[other_at::2] == ["other.wav"] * 2


def map_the_text_twice(case):
    for _ in range(2):  # the second time, a prepared dataset comes from the cache
        rows = list(case.load().map(lambda row: {"text": row["text"].upper()}))
        assert all(type(row["audio"]) is dict and row["text"].isupper() for row in rows)
        case.check(rows)


def map_the_audio(case):
    def invert(row):
        return {"audio": {**row["audio"], "array": -row["audio"]["array"]}}

    case.check(map(invert, case.load().map(invert)))


def filter_rows(case):
    names = case.check(case.load().filter(lambda row: "line0" in row["text"]), 4)
    assert len(set(names)) == 4


def shuffle(case):
    names = case.check(case.load().shuffle(seed=1))
    assert sorted(names) == sorted(case.true_clips)
    assert names != case.check(case.load())


def format_as_numpy(case):
    case.check(case.load().with_format("numpy"))


def format_as_torch(case):
    torch = pytest.importorskip("torch")
    rows = list(case.load().with_format("torch"))
    assert all(isinstance(row["audio"]["array"], torch.Tensor) for row in rows)
    case.check(rows)


def split_by_node(case):
    shares = [case.check(split_dataset_by_node(case.load(), rank, 2), 10) for rank in (0, 1)]
    assert sorted(shares[0] + shares[1]) == sorted(case.true_clips)


def save_to_disk(case):
    rows = case.load()
    if case.options["streaming"]:
        rows = datasets.Dataset.from_list(list(rows), rows.features)
    rows.save_to_disk(case.folder / "saved")
    saved = list(datasets.load_from_disk(case.folder / "saved"))
    for row in saved:  # `datasets` keeps only the last part of each path
        assert row["audio"]["path"] == f"{row['clip_id'].rpartition('/')[2]}.flac"
        row["audio"]["path"] = f"{row['clip_id']}.flac"
    case.check(saved)


def load_with_two_workers(case):
    loader = pytest.importorskip("torch.utils.data").DataLoader(case.load(), 3, num_workers=2, collate_fn=list)
    assert sorted(case.check(row for batch in loader for row in batch)) == sorted(case.true_clips)


def read_the_info(case):
    info = case.load().info
    assert (str(info.version), info.license, info.config_name) == ("1.0.0", "cc-by-nc-sa-3.0", "asr")
    assert "MacWhinney" in info.citation


HABITS = [
    cast_to_another_rate, cast_all_the_features, cast_after_a_filter, cast_to_bytes, load_at_another_rate,
    concatenate_in_either_order, interleave_after_a_cast, map_the_text_twice, map_the_audio, filter_rows, shuffle,
    format_as_numpy, format_as_torch, split_by_node, save_to_disk, load_with_two_workers, read_the_info,
]  # fmt: skip


@pytest.fixture(params=["media", "shards", "the Hub"])
def source(request, made_once, tmp_path):
    if request.param == "media":
        return made_once / "release", {"media_root": made_once / "media"}
    if request.param == "shards":
        return rebuild(made_once / "release", made_once / "media", tmp_path / "out", configs=["asr"]).folder, {}
    request.getfixturevalue("hub")
    push(made_once / "release", "lab/clips", "v1.0.0", permission=True, media_root=made_once / "media")
    return "lab/clips", {"revision": "v1.0.0"}


@pytest.mark.parametrize("streaming", [False, True], ids=["prepared", "streamed"])
@pytest.mark.parametrize("habit", HABITS, ids=lambda habit: habit.__name__)
def test_a_stock_habit_gives_the_right_samples(habit, streaming, source, torchcodec, true_clips, tmp_path):
    habit(Case(source[0], {**source[1], "streaming": streaming}, true_clips, tmp_path))


@pytest.mark.parametrize("streaming", [False, True])
def test_shards_keep_their_own_rate_unless_another_is_asked_for(made, streaming):
    rebuild(made / "release", made / "media", made / "out", sampling_rate=8000)
    for asked, rate in ((None, 8000), (16_000, 16_000)):
        row = next(iter(load_dataset(made / "out", split="test", streaming=streaming, sampling_rate=asked)))
        assert row["audio"]["sampling_rate"] == rate
        assert len(row["audio"]["array"]) == rate * (row["end_ms"] - row["start_ms"]) // 1000


@pytest.mark.parametrize("streaming", [False, True])
def test_another_dataset_decodes_as_it_would_without_us(made, torchcodec, streaming):
    case = Case(made / "release", {"media_root": made / "media", "streaming": streaming}, {}, made)
    other = case.other()
    datasets.concatenate_datasets([case.load(), other])
    for rows in (other, datasets.concatenate_datasets([other, other]).cast_column("audio", Audio(8000))):
        assert type(rows.features["audio"]) is Audio
        assert type(datasets.Features.from_dict(rows.features.to_dict())["audio"]) is Audio
        if torchcodec:
            assert type(next(iter(rows))["audio"]).__name__ == "AudioDecoder"
        else:
            with pytest.raises(ImportError, match="torchcodec"):
                next(iter(rows))


def test_saved_clips_are_a_stock_audio_column_where_this_package_is_not_imported(made):
    load_dataset(made / "release", media_root=made / "media", split="test").save_to_disk(made / "saved")
    code = "import datasets as d; print(d.load_from_disk('saved').features['audio'] == d.Audio(16000))"
    assert run(sys.executable, "-c", code, cwd=made).stdout.strip() == "True"
