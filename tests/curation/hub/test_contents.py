"""Nothing private is in any byte that a push sends."""

import io
import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from childes_aligned import (
    ChildesAlignedWarning,
    Release,
    curate,
    import_release,
    keywords,
    load_dataset,
    locate,
    open_release,
    push,
    rebuild,
)
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.report.page_edits import PageEdits
from childes_aligned.metadata.errors import HubError
from childes_aligned.metadata.records import Span
from tests.making import babble, chat, encode, put, rough_streams

MARKER = "zqxmarker"
REPO = "lab/times"


@pytest.fixture
def private(tmp_path):
    """The sample, with the marker in every local name, every adult's line, and every word of a held-back corpus."""
    folder = shutil.copytree(SAMPLE, tmp_path / f"home/{MARKER}/Synthetic/{MARKER}_study")
    rough_streams(folder / f"{MARKER}_streams", (f"{MARKER}1", "parakeet"))
    for path in (folder / "transcripts").rglob("*.cha"):
        text = re.sub(r"(?m)^(\*(?!CHI)\w+:\t)", rf"\1[% {MARKER}] ", path.read_text())
        put(
            path,
            text.replace("CHI Target_Child", f"CHI {MARKER} Target_Child").replace(
                "@Media", f"@Comment:\t{MARKER}\n@Media"
            ),
        )
    lines = [("CHI", f"{MARKER} mama .", 1000 + 3000 * n, 2500 + 3000 * n) for n in range(3)]
    put(folder / "transcripts/Nelson/020101.cha", chat(*lines, corpus="Nelson"))
    encode(folder / "media/Nelson/020101.wav", babble(10, seed=9))
    for model in (folder / f"{MARKER}_streams").iterdir():
        words = "".join(f"a 1 {1 + 3 * n} 0.7 {MARKER}\na 1 {1.8 + 3 * n} 0.7 mama\n" for n in range(3))
        put(model / "Nelson/020101.ctm", words)
    put(folder / f"transcripts/{MARKER}_broken.cha", "not CHAT")
    put(folder / f"transcripts/{MARKER}_spanish.cha", chat(("CHI", "hola .", 0, 900), language="spa"))
    put(folder / f"transcripts/{MARKER}_untimed.cha", chat(("MOT", "hi .")))
    return folder


def imported(folder):
    table = put(folder / f"{MARKER}.csv", f"recording_id,child_id\nSynthetic/Ada,ada\n{MARKER}*,nobody\n")
    page = PageEdits(import_release(folder / "transcripts", folder / "out"), folder / f"{MARKER}.json")
    for row in Release(folder / "out").utterances.to_pylist()[::4]:
        page.save({**row, "verdict": "reject"})
    page.save({"recording_id": f"{MARKER}/gone", "utterance_index": 0, "text": MARKER, "verdict": "reject"})
    options = {"configs": ["general", "asr"], "children": table, "edits": page.path}
    return import_release(folder / "transcripts", folder / "out", media_root=folder / "media", **options)


def from_a_table(folder):
    rows = f"Synthetic/Ben/040600,1000,2000,hi,CHI,{MARKER}\nSynthetic/Ben/040600,3000,4000,{MARKER},MOT,\n"
    rows += f"Nelson/020101,1000,2000,{MARKER},CHI,\n{MARKER}/bad,9,5,{MARKER},CHI,\n{MARKER}/adult,0,900,hi,MOT,\n"
    table = put(folder / f"{MARKER}.csv", "recording_id,start_ms,end_ms,text,speaker,note\n" + rows)
    return import_release(table, folder / "out", media_root=folder / "media")


def curated(folder, method="joint"):
    options = {"streams": folder / f"{MARKER}_streams", "models": [f"{MARKER}1", "parakeet"], "configs": ["general"]}
    return curate(folder / "transcripts", folder / "media", folder / "out", method=method, **options)


def voted(folder):
    return curated(folder, "beacon")


def keyword_set(folder):
    return keywords(folder / "transcripts", ["mama", MARKER], folder / "out", media_root=folder / "media")


def located(folder):
    for number, name in enumerate(["childes/Eng-NA/Synthetic/Ben/040600.mp3", "Nelson/020101.wav"]):
        samples = Recording(folder / "media" / name).read(Span(1000, 4000))[None]
        encode(folder / f"clips/{MARKER} {number} born 2019-04-01.wav", samples)
        encode(folder / f"clips/{MARKER} {number} copy.wav", samples[:, 800:])
    encode(folder / f"clips/{MARKER} foreign.wav", babble(2, seed=3))
    hints = put(folder / "hints.csv", f"clip,label\n{MARKER} 1 born 2019-04-01,{MARKER}\n")
    return locate(
        folder / "clips", folder / "media", folder / "out", transcripts=folder / "transcripts", hints=hints
    ).release


def decoded(name, data):
    """A table's bytes may be compressed, so its values are searched too."""
    if name.endswith(".parquet"):
        return str(pq.read_table(io.BytesIO(data)).to_pydict()).encode() + data
    return name.encode() + data


@pytest.mark.parametrize("with_audio", [False, True])
@pytest.mark.parametrize("make", [imported, from_a_table, curated, voted, keyword_set, located])
def test_no_marker_is_in_any_pushed_byte(private, hub, make, with_audio):
    release = make(private)
    assert "Nelson" in release.recordings["corpus"].to_pylist()
    clips = release.clips.append_column(MARKER, [[MARKER] * len(release.clips)])
    pq.write_table(clips, release.folder / "clips.parquet")
    put(release.folder / "release.json", json.dumps({**release.info, MARKER: MARKER}))
    push(release.folder, REPO, "v1", permission=True, media_root=private / "media" if with_audio else None)
    sent = {**hub.files(REPO), "message": hub.repos[REPO].commits[hub.repos[REPO].head][0].encode()}
    assert [name for name, data in sent.items() if MARKER.encode() in decoded(name, data).lower()] == []


def test_held_back_clips_are_left_out_in_every_way_of_loading(private, hub):
    push(imported(private), REPO, "v1", permission=True)
    assert "Nelson" in open_release(REPO).clips["corpus"].to_pylist()
    with pytest.warns(ChildesAlignedWarning, match="clips of Nelson, whose text is not published"):
        assert all(load_dataset(REPO, media_root=private / "media", split="all")["text"])
    assert all(rebuild(REPO, private / "media", private / "nemo", format="nemo").clips["text"].to_pylist())
    shards = [pa.ipc.open_stream(data).read_all() for name, data in hub.files(REPO).items() if name.endswith(".arrow")]
    assert all(text for shard in shards for text in shard["text"].to_pylist())


@pytest.mark.parametrize(
    ("repo", "gated", "audience"),
    [
        ("tester/clips", False, "Who gets it: you."),
        ("lab/clips", False, "Who gets it: every member of the organisation lab."),
        ("lab/clips", True, "organisation lab, without approval, and anyone else whose request is approved."),
    ],
)
def test_the_plan_shows_real_values_and_who_will_get_them(made, hub, repo, gated, audience):
    plan = str(push(made / "release", repo, "v1", media_root=made / "media", gated=gated, dry_run=True))
    assert audience in plan
    assert "child_id: 'Toy/kid0', 'Toy/kid2', 'Toy/kid5'" in plan
    assert "'word0 &-um line0 .'" in plan


def test_renamed_children_cannot_change_split_even_beside_a_folder_named_like_the_repository(made, hub, monkeypatch):
    push(made / "release", REPO, "v1", permission=True)
    for kind in ("transcripts", "media"):
        for number in range(6):
            folder = made / kind / "childes/Eng-NA/Toy"
            (folder / f"Kid{number}").rename(folder / f"Child{number}")
    held_out = next(row["child_id"] for row in Release(made / "release").children.to_pylist() if row["split"] == "test")
    monkeypatch.chdir(made)
    import_release(f"transcripts/childes/Eng-NA/Toy/Child{held_out[-1]}", REPO, media_root="media")
    with pytest.raises(HubError, match="test -> train"):
        push(made / REPO, REPO, "v2", permission=True)
