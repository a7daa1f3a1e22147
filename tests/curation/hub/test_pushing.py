import io
import json
import subprocess
import sys

import huggingface_hub
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from childes_aligned import ChildesAlignedError, Release, curate, import_release, load_dataset, open_release, push
from childes_aligned.metadata.errors import HubError, UsageError
from tests.making import CLI, babble, chat, encode, put, rough_streams, run

REPO = "lab/clips"


def second_version(made):
    path = made / "transcripts/childes/Eng-NA/Toy/Kid0/020304.cha"
    path.write_text(path.read_text().replace("700_1500", "900_1500").replace("line2", "other"))
    return import_release(
        made / "transcripts",
        made / "v2",
        media_root=made / "media",
        configs=["general", "asr"],
        previous=made / "release",
    )


LOADING = """
import sys, io, datasets, numpy as np, soundfile
datasets.config.USE_PARQUET_EXPORT = False
from childes_aligned import load_dataset
made, with_audio = sys.argv[1], sys.argv[2] == "True"
for tag, local in (("v1", "release"), ("v2", "v2")):
    wanted = load_dataset(f"{made}/{local}", "asr", media_root=f"{made}/media", split="train")
    for streaming in (False, True):
        options = dict(revision=tag, split="train", streaming=streaming)
        loaded = [load_dataset("lab/clips", "asr", media_root=f"{made}/media", **options)]
        loaded += [datasets.load_dataset("lab/clips", "asr", **options)]
        loaded += [load_dataset("lab/clips", "asr", **options)] if with_audio else []
        for number, rows in enumerate(loaded):
            for row, true in zip(rows, wanted, strict=True):
                assert (row["clip_id"], row["text"]) == (true["clip_id"], true["text"])
                assert ("audio" in row) == (with_audio or number == 0)
                assert "audio" not in row or np.array_equal(row["audio"]["array"], true["audio"]["array"])
"""


@pytest.mark.parametrize("with_audio", [False, True])
def test_two_versions_load_in_every_way_with_the_same_samples(hub, made, with_audio):
    options = {"permission": True, "media_root": made / "media" if with_audio else None}
    push(made / "release", REPO, "v1", **options)
    push(second_version(made), REPO, "v2", **options)
    assert hub.repos[REPO].private
    assert len(hub.repos[REPO].commits) == 3
    run(sys.executable, "-c", LOADING, made, with_audio)


def test_two_curated_versions_load_back_and_others_lines_keep_no_words(hub, sample):
    inputs = {"streams": rough_streams(sample / "streams"), "configs": ["general"]}
    for tag, method, previous in (("v1", "beacon", None), ("v2", "joint", REPO)):
        curate(sample / "transcripts", sample / "media", sample / tag, method=method, previous=previous, **inputs)
        push(sample / tag, REPO, tag, permission=True, media_root=sample / "media")
    for tag in ("v1", "v2"):
        assert {row["speaker"] for row in open_release(REPO, tag).utterances.to_pylist() if row["words"]} <= {"CHI"}
        rebuilt = load_dataset(REPO, media_root=sample / "media", revision=tag, split="all")
        assert len(rebuilt) == len(Release(sample / tag).clips)
        for cut, sent in zip(rebuilt, load_dataset(REPO, revision=tag, split="all"), strict=True):
            assert cut["audio"]["array"].tolist() == sent["audio"]["array"].tolist()


def test_parquet_shards_load_with_stock_datasets(hub, made):
    push(made / "release", REPO, "v1", permission=True, media_root=made / "media", format="parquet")
    code = "import datasets; datasets.config.USE_PARQUET_EXPORT = False; d = datasets.load_dataset('lab/clips')\n"
    assert run(
        sys.executable, "-c", code + "print(sum(d.num_rows.values()), d['test'].features['audio'])"
    ).stdout.startswith("30 Audio(")


def test_a_change_to_one_recording_sends_few_shards_and_is_described(hub, made):
    options = {"permission": True, "media_root": made / "media", "shard_hours": 0.001}
    first = push(made / "release", REPO, "v1", **options)
    hub.add_file(REPO, "data/notes.txt", b"mine")
    dry = push(second_version(made), REPO, "v2", **options, dry_run=True)
    assert list(hub.repos[REPO].tags) == ["v1"]
    second = push(made / "v2", REPO, "v2", **options)
    assert [sum(name.startswith("data/") for name in p.files) for p in (first, dry, second)] == [12, 2, 2]
    message = hub.repos[REPO].commits[hub.repos[REPO].head][0]
    assert "general: 0 clips added, 0 removed, 1 moved, 1 with new text" in message
    files = hub.files(REPO)
    assert files["data/notes.txt"] == b"mine"
    assert sum(name.endswith(".arrow") for name in files) == 12


def test_nothing_is_sent_without_permission(hub, made):
    done = run(CLI, "push", made / "release", "--repo", REPO, "--tag", "v1", status=2, stdin=subprocess.DEVNULL)
    assert "clips.parquet" in done.stdout
    assert "--i-have-permission" in done.stderr
    assert {method for method, _ in hub.requests} == {"GET"}
    run(CLI, "push", made / "release", "--repo", REPO, "--tag", "v1", "--i-have-permission")
    assert "v1" in hub.repos[REPO].tags


@pytest.mark.parametrize("gated", [False, "auto"])
def test_audio_never_goes_to_an_open_repository(hub, made, gated):
    hub.create(REPO, private=False).gated = gated
    with pytest.raises(HubError, match="open to the public"):
        push(made / "release", REPO, "v1", permission=True, media_root=made / "media")
    assert not hub.uploads


def test_a_repository_opened_during_the_upload_gets_no_commit(hub, made):
    hub.hook = lambda method, path: setattr(hub.repos[REPO], "private", False) if path.startswith("/lfs") else None
    with pytest.raises(HubError, match="open to the public"):
        push(made / "release", REPO, "v1", permission=True, media_root=made / "media")
    assert len(hub.repos[REPO].commits) == 1


def test_gating_shows_a_new_repository_but_never_one_with_a_history(hub, made):
    push(made / "release", "lab/new", "v1", permission=True, media_root=made / "media", gated=True)
    push(made / "release", REPO, "v1", permission=True, media_root=made / "media")
    push(made / "release", REPO, "v2", permission=True, gated=True)
    assert [(repo.private, repo.gated) for repo in hub.repos.values()] == [(False, "manual"), (True, "manual")]


def test_only_the_clips_own_text_leaves_and_held_back_corpora_are_times_only(hub, made):
    secret = chat(("CHI", "withheld .", 1000, 2000), ("MOT", "adulttalk .", 3000, 4000), corpus="Nelson")
    put(made / "transcripts/renamed/020101.cha", secret)
    encode(made / "media/Nelson/renamed/020101.wav", babble(5, seed=9))
    put(made / "transcripts/broken.cha", "not CHAT")
    path = made / "transcripts/childes/Eng-NA/Toy/Kid0/020304.cha"
    path.write_text(
        path.read_text().replace("line1 ", "adulttalk ").replace("@Media", "@Birth of CHI:\t01-JAN-1999\n@Media")
    )
    release = import_release(made / "transcripts", made / "r", media_root=made / "media", configs=["general", "asr"])
    info = {**release.info, "note": "private", "models": {"m": {"source": str(made / "model"), "t": "hf_" + "a" * 30}}}
    put(made / "r/release.json", json.dumps(info))
    put(made / "r/clip.wav", b"RIFF")
    push(made / "r", REPO, "v1", permission=True, media_root=made / "media")
    tables = {n: pq.read_table(io.BytesIO(d)) for n, d in hub.files(REPO).items() if n.endswith(".parquet")}
    shards = {n: pa.ipc.open_stream(d).read_all() for n, d in hub.files(REPO).items() if n.endswith(".arrow")}
    everything = str([t.to_pydict() for t in tables.values()]) + str(hub.files(REPO))
    for private in ("withheld", "adulttalk", "JAN-1999", str(made), "hf_aaa", "clip.wav", '"note"'):
        assert private not in everything
    assert [row["start_ms"] for row in tables["clips.parquet"].to_pylist() if row["corpus"] == "Nelson"] == [500]
    assert {corpus for shard in shards.values() for corpus in shard["corpus"].to_pylist()} == {"Toy"}


def test_a_tag_never_moves_nor_a_child(hub, made):
    push(made / "release", REPO, "v1", permission=True)
    assert not push(made / "release", REPO, "v1", permission=True).files
    with pytest.raises(HubError, match="never moved"):
        push(second_version(made), REPO, "v1", permission=True)
    clips = Release(made / "v2").clips
    swapped = [{"train": "test", "test": "train"}.get(split, split) for split in clips["split"].to_pylist()]
    pq.write_table(clips.set_column(clips.column_names.index("split"), "split", [swapped]), made / "v2/clips.parquet")
    with pytest.raises(HubError, match=r"Toy/kid\d: train -> test"):
        push(made / "v2", REPO, "v2", permission=True)
    assert len(hub.repos[REPO].commits) == 2


def test_a_users_own_card_is_not_replaced(hub, made):
    hub.create(REPO)
    hub.add_file(REPO, "README.md", b"mine")
    with pytest.raises(HubError, match="its own README"):
        push(made / "release", REPO, "v1", permission=True)


@pytest.mark.parametrize("fault", [429, 500, "drop"])
def test_a_failure_at_any_request_leaves_a_whole_version_and_a_second_run_finishes(hub, made, fault):
    """ "drop" is a client killed after its request arrived: the server acts, and hears nothing more."""
    second_version(made)

    def pushed(name, release, tag):
        return push(made / release, name, tag, permission=True)

    pushed("lab/whole", "release", "v1")
    hub.requests.clear()
    pushed("lab/whole", "v2", "v2")
    versions = [set(hub.files("lab/whole", tag)) for tag in ("v1", "v2")]
    for at in range(len(hub.requests)):
        pushed(name := f"lab/try{at}", "release", "v1")
        for oid in set(hub.repos["lab/whole"].resolve("v2")[1].values()) - set(
            hub.repos["lab/whole"].resolve("v1")[1].values()
        ):
            (hub.folder / oid).unlink(missing_ok=True)
        hub.requests.clear()
        hub.uploads.clear()
        hub.hook = lambda *_, at=at: (
            None if len(hub.requests) <= at else fault if len(hub.requests) == at + 1 or fault != "drop" else 500
        )
        try:
            pushed(name, "v2", "v2")
        except ChildesAlignedError:
            assert set(hub.files(name)) in versions
        hub.hook = lambda *_: None
        pushed(name, "v2", "v2")
        assert [set(hub.files(name, tag)) for tag in ("v1", "v2")] == versions
        assert len(hub.repos[name].commits) == 3
        assert len(hub.uploads) == len(set(hub.uploads))


def test_of_two_racing_pushes_one_fails_cleanly(hub, made, tmp_path):
    push(made / "release", REPO, "v1", permission=True)
    second_version(made)

    def overtake(method, path):
        if "/commit/" in path:
            hub.hook = lambda *_: None
            command = (CLI, "push", made / "release", "--repo", REPO, "--tag", "theirs", "--i-have-permission")
            run(*command, env={"CHILDES_ALIGNED_CACHE": str(tmp_path / "other")})

    hub.hook = overtake
    with pytest.raises(HubError, match="Someone else pushed"):
        push(made / "v2", REPO, "ours", permission=True)
    assert list(hub.repos[REPO].tags) == ["v1", "theirs"]
    assert hub.files(REPO) == hub.files(REPO, "theirs")


def test_the_card_has_the_figures_and_markup_stays_text(hub, made):
    table = 'recording_id,corpus,start_ms,end_ms,text\na/b,"<img src=x> [a](b) | $tag",0,3600000,<script>\n'
    import_release(put(made / "t.csv", table), made / "r")
    push(made / "r", REPO, "v1", permission=True)
    card = huggingface_hub.DatasetCard(hub.files(REPO)["README.md"].decode())
    assert "| general | train | 1 | 1.00 | 1 |" in card.text
    assert not any(markup in card.text for markup in ("<img", "[a](b)", "<script>"))
    assert "Ground Rules" in card.data.extra_gated_prompt


@pytest.mark.parametrize(("repo", "tag"), [("noowner", "v1"), (REPO, "main"), (REPO, "../x")])
def test_bad_names_are_a_wrong_call(made, repo, tag):
    with pytest.raises(UsageError):
        push(made / "release", repo, tag)
