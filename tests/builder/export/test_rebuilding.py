import io
import json
import sys

import datasets
import numpy as np
import pytest
import soundfile

from childes_aligned import ChildesAlignedWarning, Release, import_release, load_dataset, rebuild
from childes_aligned.builder.clips.cutting import Part
from childes_aligned.metadata.errors import UsageError
from tests.making import babble, encode, media_file, put, run, tree


def stock(out):
    for row in datasets.load_dataset(str(out), "asr", split="test").cast_column("audio", datasets.Audio(decode=False)):
        audio = row["audio"]
        yield (
            row["text"],
            soundfile.read(io.BytesIO(audio["bytes"]) if audio["bytes"] else audio["path"], dtype="float32")[0],
        )


def lhotse(out):
    for cut in pytest.importorskip("lhotse").load_manifest(out / "asr/test.jsonl.gz"):
        pytest.importorskip("lhotse").validate(cut, read_data=True)
        yield cut.supervisions[0].text, cut.load_audio()[0]


def webdataset(out):
    shards = [str(path) for path in (out / "data/asr").glob("test-*.tar")]
    for row in pytest.importorskip("webdataset").WebDataset(shards, shardshuffle=False):
        assert json.loads(row["json"])["text"] == row["txt"].decode()
        yield row["txt"].decode(), soundfile.read(io.BytesIO(row["flac"]), dtype="float32")[0]


def nemo(out):
    reader = pytest.importorskip("nemo.collections.common.data.lhotse.nemo_adapters")
    for cut in reader.LazyNeMoIterator(out / "asr/test.json"):
        yield cut.supervisions[0].text, cut.load_audio()[0]


def manifest(out):
    for row in map(json.loads, (out / "asr/test.json").read_text().splitlines()):
        audio = soundfile.read(row["audio_filepath"], dtype="float32")[0]
        assert len(audio) == round(16_000 * row["duration"])
        yield row["text"], audio


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("arrow", stock),
        ("parquet", stock),
        ("wav", stock),
        ("lhotse", lhotse),
        ("webdataset", webdataset),
        ("nemo", nemo),
        ("nemo", manifest),
    ],
)
def test_each_format_is_read_back_by_its_own_library(made, monkeypatch, format, read):
    if not datasets.config.TORCHCODEC_AVAILABLE:  # the audiofolder builder asks for it just to note a path
        monkeypatch.setattr(datasets.Audio, "encode_example", lambda _, path: {"bytes": None, "path": path})
    rebuild(made / "release", made / "media", made / "out", format=format)
    wanted = load_dataset(made / "release", "asr", media_root=made / "media", split="test")
    for (text, audio), row in zip(read(made / "out"), wanted, strict=True):
        assert text == row["text"]
        assert np.array_equal(audio, row["audio"]["array"])


def test_stock_datasets_alone_sees_an_audio_feature(made):
    rebuild(made / "release", made / "media", made / "out")
    code = (
        "import datasets; d = datasets.load_dataset('out', 'general'); print(d.num_rows, d['test'].features['audio'])"
    )
    assert (
        "{'train': 20, 'validation': 5, 'test': 5} Audio(sampling_rate=16000"
        in run(sys.executable, "-c", code, cwd=made).stdout
    )


@pytest.mark.parametrize("format", ["arrow", "wav"])
def test_a_second_run_cuts_only_what_changed_and_leaves_the_users_files(made, monkeypatch, format):
    options = {"shard_hours": 0.001, "format": format}
    rebuild(made / "release", made / "media", made / "out", **options)
    put(made / "out/data/notes.txt", "mine")
    encode(media_file(made, 2), babble(21, 22_050, 2) / 2, 22_050)
    cut, write = [], Part.write
    monkeypatch.setattr(Part, "write", lambda part, folder: cut.append(part.media.recording_id) or write(part, folder))
    rebuild(made / "release", made / "media", made / "out", **options)
    assert cut == ["childes/Eng-NA/Toy/Kid2/020304"]
    rebuild(made / "release", made / "media", made / "fresh", **options)
    assert tree(made / "out") == {**tree(made / "fresh"), "data/notes.txt": b"mine"}


def test_two_recordings_can_be_links_to_one_file(made):
    (made / "media/Toy/Twin").mkdir(parents=True)
    (made / "media/Toy/Twin/020304.wav").symlink_to(media_file(made, 2))
    rows = "".join(f"Toy/{child}/020304,1000,2000,x\n" for child in ("Kid2", "Twin"))
    import_release(put(made / "t.csv", "recording_id,start_ms,end_ms,text\n" + rows), made / "r")
    assert len(rebuild(made / "r", made / "media", made / "out", shard_hours=1e-6).clips) == 2


def test_a_file_of_the_users_is_not_overwritten(made):
    put(made / "out/README.md", "mine")
    with pytest.raises(UsageError, match=r"README\.md was not written by this command"):
        rebuild(made / "release", made / "media", made / "out")
    assert tree(made / "out") == {"README.md": b"mine"}


def test_what_is_present_is_rebuilt_on_request(made):
    media_file(made, 0).unlink()
    with pytest.warns(ChildesAlignedWarning, match="Left out 10 clips"):
        rebuilt = rebuild(made / "release", made / "media", made / "out", skip_missing=True)
    assert (len(rebuilt.clips), [media.status for media in rebuilt.left_out]) == (50, ["missing"])


@pytest.mark.parametrize("format", ["arrow", "wav", "nemo"])
def test_rebuilding_one_config_keeps_the_other(made, format):
    rebuild(made / "release", made / "media", made / "out", format=format)
    whole = tree(made / "out")
    for config in ("asr", "general"):
        rebuild(made / "release", made / "media", made / "out", format=format, configs=[config])
        assert tree(made / "out") == whole
    with pytest.raises(UsageError, match=f"holds clips in the {format} format"):
        rebuild(made / "release", made / "media", made / "out", format="parquet")
    assert tree(made / "out") == whole


def test_two_configs_of_one_folder_never_disagree_on_a_split(made):
    rebuild(made / "release", made / "media", made / "out")
    held_out = next(
        row["recording_id"] for row in Release(made / "release").recordings.to_pylist() if row["split"] == "test"
    )
    import_release(made / "transcripts" / f"{held_out}.cha", made / "other")
    with pytest.raises(UsageError, match="in another split"):
        rebuild(made / "other", made / "media", made / "out")
