"""What users stored with a released version opens, whole, in this one. Each folder here is named for its commit."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import childes_aligned
from childes_aligned import Release, curate, load_dataset, open_release, push, rebuild, summary, verify
from tests.making import tree

STORED = Path(__file__).with_name("37bf99d")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def described(rows):
    def short_hash(samples):
        return hashlib.sha256(np.rint(samples * 32768).astype("<i2").tobytes()).hexdigest()[:16]

    return {r["clip_id"]: [r["split"], r["child_id"], r["text"], short_hash(r["audio"]["array"])] for r in rows}


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_each_clip_has_its_split_child_text_and_samples(stored, name, streaming):
    folder, config = name.split()
    media = None if folder == "shards" else stored / "media"
    rows = load_dataset(stored / folder, config, media_root=media, split="all", streaming=streaming)
    assert described(rows) == EXPECTED[name]


@pytest.mark.parametrize("folder", ["curated", "keywords", "pushed"])
def test_every_table_of_a_release_opens(stored, folder):
    release = Release(stored / folder)
    assert set(release.utterances["recording_id"].to_pylist()) == set(release.recordings["recording_id"].to_pylist())
    assert set(release.clips["child_id"].to_pylist()) <= set(release.children["child_id"].to_pylist())
    assert summary(release).startswith(f"Release 1.0.0 in {stored / folder}")


def test_stored_shards_verify_and_are_rebuilt_in_place(stored):
    assert {verdict.status for verdict in verify(stored / "shards", stored / "media", config="asr").recordings} == {
        "identical"
    }
    rebuild(stored / "curated", stored / "media", stored / "shards", configs=["asr"])
    assert described(load_dataset(stored / "shards", "asr", split="all")) == EXPECTED["shards asr"]
    assert len(list((stored / "shards").rglob("*.arrow"))) == 3


@pytest.mark.parametrize("out", ["curated", "next"])
def test_stored_streams_and_edits_make_the_next_version(stored, out):
    streams = tree(stored / "curated/streams")
    release = curate(
        stored / "transcripts",
        stored / "media",
        stored / out,
        models=["parakeet", "wav2vec2"],
        configs=["general"],
        previous=stored / "curated",
        edits=stored / "edits.json",
    )
    lines = [row for row in release.utterances.to_pylist() if row["recording_id"].endswith("Ada/030210")]
    assert [(lines[n]["status"], lines[n]["start_ms"]) for n in (1, 3)] == [("unresolved", None), ("reviewed", 7900)]
    assert release.children == Release(STORED / "curated").children
    assert tree(stored / "curated/streams") == streams
    assert not (stored / "next/streams").exists()


def test_a_pushed_repository_loads_and_takes_a_next_version(stored, hub):
    hub.create("lab/times")
    for name, content in tree(stored / "pushed").items():
        hub.add_file("lab/times", name, content)
    assert (
        described(load_dataset("lab/times", "asr", media_root=stored / "media", split="all")) == EXPECTED["pushed asr"]
    )
    pushed = push(stored / "curated", "lab/times", "v1.1.0", permission=True)
    assert [(change.added, change.removed, change.moved) for change in pushed.changes] == [(0, 0, 0)] * 2
    assert open_release("lab/times", "v1.1.0").clips == Release(stored / "pushed").clips


def test_stored_releases_can_be_merged_compared_exported_and_counted(stored):
    merged = childes_aligned.merge([stored / "pushed", stored / "curated"], stored / "merged")
    assert not len(childes_aligned.diff(stored / "curated", merged).clips)
    assert set(merged.clips["role"].to_pylist()) == {"Target_Child"}
    exported = childes_aligned.export(stored / "curated", stored / "transcripts", stored / "out", formats="chat,eaf")
    assert (len(exported.files), exported.faults) == (2 * len(merged.recordings), [])
    counted = childes_aligned.evaluate([stored / "curated"]).by_child.to_pylist()
    general = merged.clips["config"].to_pylist().count("general")
    assert sum(row["clips"] for row in counted if row["role"] == "Target_Child") == general
