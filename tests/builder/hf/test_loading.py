import os

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from childes_aligned import ChildesAlignedWarning, Release, import_release, load_dataset, open_clips, rebuild
from childes_aligned.metadata.errors import MediaError, UsageError
from childes_aligned.metadata.storage.paths import cache_folder
from tests.making import babble, encode, full_decode, media_file, put


def load(made, **options):
    return load_dataset(made / "release", "general", media_root=made / "media", **{"split": "all", **options})


def test_a_clip_is_the_same_samples_however_it_is_asked_for(made):
    rebuild(made / "release", made / "media", made / "out")
    whole = {f"Kid{n}": full_decode(media_file(made, n)) / np.float32(32768) for n in range(6)}
    for rows in (
        load(made),
        load(made, num_proc=2, cache_dir=made / "cache"),
        load(made, streaming=True),
        load(made, streaming=True, seed=3),
        open_clips(made / "release", media_root=made / "media", split="all")[::-1],
        load_dataset(made / "out", split="all"),
        load_dataset(made / "out", split="all", streaming=True, seed=1),
    ):
        rows = list(rows)
        assert len({row["clip_id"] for row in rows}) == 30
        for row in rows:
            audio = row["audio"]
            assert (audio["array"].dtype, audio["sampling_rate"]) == (np.float32, 16_000)
            assert np.array_equal(
                audio["array"], whole[row["recording_id"].split("/")[3]][16 * row["start_ms"] : 16 * row["end_ms"]]
            )


def test_the_types_and_split_spellings_are_the_stock_ones(made):
    assert type(load(made, split=None)) is datasets.DatasetDict
    assert type(load(made, split=None, streaming=True)["test"]) is datasets.IterableDataset
    assert [len(rows) for rows in load(made, split=["train", "train[:50%]", "validation+test"])] == [20, 10, 10]
    with pytest.raises(UsageError, match="There are: train, validation, test"):
        load(made, split="dev")


def test_mapped_datasets_keep_their_audio_even_from_the_cache(made):
    for streaming in (False, False, True):
        row = next(iter(load(made, streaming=streaming).map(lambda row: {"samples": len(row["audio"]["array"])})))
        assert row["samples"] == len(row["audio"]["array"]) == 16 * (row["end_ms"] - row["start_ms"])


def test_filters_apply_before_any_media_are_needed(made):
    media_file(made, 0).unlink()
    rows = load(made, corpora=["toy"], min_age_months=36, max_age_months=48, max_duration_ms=1900, sampling_rate=8000)
    assert set(rows["child_id"]) == {"Toy/kid1", "Toy/kid2"}
    assert all(len(row["audio"]["array"]) == 8 * (row["end_ms"] - row["start_ms"]) <= 8 * 1900 for row in rows)


@pytest.mark.parametrize("streaming", [False, True])
def test_faulty_media_are_refused_by_name_unless_skipped(made, streaming):
    media_file(made, 0).unlink()
    put(media_file(made, 4), "<html>")
    encode(media_file(made, 2), babble(21, seed=99))
    with pytest.raises(MediaError, match=r"(?s)Kid4.*html stub.*Kid0.*missing.*skip_missing"):
        load(made, streaming=streaming)
    with pytest.warns(ChildesAlignedWarning) as said:
        kept = {row["child_id"] for row in load(made, streaming=streaming, skip_missing=True)}
    assert kept == {"Toy/kid1", "Toy/kid3", "Toy/kid5"}
    assert all(f"Kid{n}" in " ".join(str(warning.message) for warning in said) for n in (0, 2, 4))


def test_damage_that_only_cutting_shows_is_reported_from_the_cache_too(made):
    put(made / "t.csv", "recording_id,start_ms,end_ms,text\nToy/Kid2/020304,1000,2000,x\nToy/Kid3/020304,1000,2000,y\n")
    import_release(made / "t.csv", made / "release", fresh=True)
    encode(media_file(made, 2), np.zeros((1, 80_000)))
    for _ in range(2):
        with pytest.raises(MediaError, match="blank"):
            load(made)
        with pytest.warns(ChildesAlignedWarning, match="Kid2.*blank"):
            assert load(made, skip_missing=True)["text"][:] == ["y"]


def test_a_changed_file_or_release_is_never_served_from_the_cache(made):
    def first():
        return next(row for row in load(made) if "Kid2" in row["clip_id"])

    loud, path = first()["audio"]["array"], media_file(made, 2)
    before = path.stat()
    encode(path, babble(21, 22_050, 2) / 2, 22_050)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert np.allclose(first()["audio"]["array"], loud / 2, atol=1e-4)
    clips = Release(made / "release").clips
    pq.write_table(clips.set_column(5, "text", [["new"] * len(clips)]), made / "release/clips.parquet")
    assert first()["text"] == "new"


def test_the_cache_of_aac_clips_is_bounded(made):
    encode(media_file(made, 2).with_suffix(".mp4"), babble(21, 22_050, 2), 22_050)
    next((made / "media").rglob("*.wav")).unlink()
    assert len(list(load(made, streaming=True, seed=0, clip_cache_gb=1e-9))) == 30
    assert len(list(cache_folder("clips").glob("[!.]*"))) == 1


def test_a_release_without_media_asks_for_them(made):
    with pytest.raises(UsageError, match="Give media_root"):
        load_dataset(made / "release")


@pytest.fixture
def one_blank_clip(made):
    rows = "".join(f"Toy/Kid2/020304,{start},{start + 1000},at {start}\n" for start in (1000, 5000, 9000, 13_000))
    import_release(put(made / "t.csv", "recording_id,start_ms,end_ms,text\n" + rows), made / "erased")
    audio = babble(21)
    audio[:, 4500 * 16 : 6500 * 16] = 0
    encode(media_file(made, 2), audio)
    return made / "erased"


@pytest.mark.parametrize("way", ["prepared", "streamed", "rebuilt"])
def test_a_blank_clip_is_refused_or_left_out_alone(made, one_blank_clip, way):
    def texts(**options):
        if way == "rebuilt":
            return rebuild(one_blank_clip, made / "media", made / "out", **options).clips["text"].to_pylist()
        rows = load_dataset(one_blank_clip, media_root=made / "media", streaming=way == "streamed", **options)
        return [row["text"] for row in rows["train"]]

    for _ in range(2):  # the second time, from the cache
        with pytest.raises(MediaError, match=r"(?s)blank from 0:00:05.0.*skip_missing") as refusal:
            texts()
        with pytest.warns(ChildesAlignedWarning, match="blank from 0:00:05.0") as said:
            assert texts(skip_missing=True) == ["at 1000", "at 9000", "at 13000"]
        assert "ownload" not in f"{refusal.value} {[str(warning.message) for warning in said]}"


def test_ranks_still_take_equal_steps_when_one_meets_a_blank_clip(made, one_blank_clip):
    options = {"media_root": made / "media", "split": "train", "streaming": True, "skip_missing": True, "world_size": 2}
    shares = [[row["start_ms"] for row in load_dataset(one_blank_clip, rank=rank, **options)] for rank in (0, 1)]
    assert shares == [[1000, 9000], [13_000, 13_000]]


@pytest.mark.parametrize(("bound", "count"), [(0.9, 20), (0.7, 30), (0.901, 10)])
def test_a_bound_on_confidence_includes_the_stored_value(made, bound, count):
    clips = Release(made / "release").clips
    confidence = pa.array([0.7, 0.9, 0.95] * 20, pa.float32())
    pq.write_table(
        clips.drop_columns("confidence").append_column("confidence", confidence), made / "release/clips.parquet"
    )
    assert (
        len(load(made, min_confidence=bound))
        + len(load_dataset(made / "release", "asr", media_root=made / "media", split="all", min_confidence=bound))
        == 2 * count
    )
