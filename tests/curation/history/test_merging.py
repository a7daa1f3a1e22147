import csv
import shutil

import pytest

import childes_aligned as api
from childes_aligned.cli.main import main
from childes_aligned.metadata.errors import ReleaseError, UsageError
from tests.making import chat, put, rough_streams


def lab(folder, corpus, children="abc", text="hello"):
    for number, child in enumerate(children):
        lines = [
            ("CHI", f"{text} {child} .", 1000, 2000 + 100 * number),
            ("MOT", "yes .", 3000, 4000),
            ("CHI", "bye .", 6000, 7000),
        ]
        put(folder / "in" / corpus / child / "visit.cha", chat(*lines, corpus=corpus, age=f"{2 + number};00."))
    return api.import_release(folder / "in", folder / "release")


def splits(*releases):
    return {row["child_id"]: row["split"] for release in releases for row in release.clips.to_pylist()}


def test_two_people_curate_a_corpus_each_and_one_maintains_the_dataset(sample, hub, capsys, monkeypatch):
    def run(command):
        assert main(command.split()) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    monkeypatch.chdir(rough_streams(sample / "streams", ["one"]).parent)
    for person, corpus, children in (("ann", "North", ["Ben", "Cleo"]), ("bob", "South", ["Dev"])):
        for kind, source in (("transcripts", "transcripts"), ("media", "media"), ("streams/one", "streams/one")):
            for child in children:
                shutil.copytree(f"{source}/childes/Eng-NA/Synthetic/{child}", f"{person}/{kind}/{corpus}/{child}")
        for path in (sample / person).rglob("*.cha"):
            put(path, path.read_text().replace("|Synthetic|", f"|{corpus}|"))
    curate = "curate {0}/transcripts --media-root {0}/media --streams {0}/streams --out {0}/release".format
    run(curate("ann"))
    run(curate("bob"))
    shutil.rmtree("bob/media")
    run("merge ann/release bob/release --out joint")
    run("push joint --repo lab/times --tag v1.1.0 --i-have-permission")
    shutil.rmtree("joint")
    shutil.rmtree("bob/transcripts")
    transcript = next((sample / "ann").rglob("Ben/*.cha"))
    put(transcript, transcript.read_text().replace("monkeys", "donkeys"))
    run(curate("ann"))
    run("merge lab/times@v1.1.0 ann/release --out joint")
    listed = run("diff lab/times@v1.1.0 joint")
    run("push joint --repo lab/times --tag v1.2.0 --i-have-permission")

    assert [line.count("donkeys") for line in listed.splitlines() if "reworded" in line] == [1, 1]
    assert run("diff lab/times@v1.1.0 lab/times@v1.2.0") == listed
    published = api.open_release("lab/times@v1.2.0")
    assert splits(published) == splits(api.Release("ann/release"), api.Release("bob/release"))
    assert api.Release("joint").version == "1.2.0"
    card = hub.files("lab/times")["README.md"].decode()
    assert "differ from those of v1" in card and "| general | 0 | 0 |" in card and "donkeys" not in card
    assert "To use only the corpora that you hold" not in run(
        "check lab/times@v1.2.0 --media-root ann/media --corpora North"
    )
    assert main(["check", "lab/times@v1.2.0", "--media-root", "ann/media"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "North: 2 recordings: 2 ok",
        "South: 1 recordings: 1 missing",
        "3 recordings: 2 ok, 1 missing",
        "To use only the corpora that you hold, give --corpora North",
    ]
    assert len(api.export("lab/times@v1.2.0", "ann/transcripts", "exported").files) == 2


def test_a_merge_has_every_row_of_its_parts_and_is_the_same_when_repeated(tmp_path):
    parts = [lab(tmp_path / name, name) for name in ("One", "Two")]
    merged = api.merge(parts, tmp_path / "joint")
    for table in ("clips", "utterances", "recordings", "children", "left_out"):
        assert getattr(merged, table).to_pylist() == [row for part in parts for row in getattr(part, table).to_pylist()]
    assert api.merge(parts, tmp_path / "joint").version == merged.version == "1.1.0"
    grown = api.merge([merged, lab(tmp_path / "Three", "Three")], tmp_path / "joint")
    assert [origin.corpora for origin in grown.making.merged_from] == [["One"], ["Two"], ["Three"]]
    with pytest.raises(UsageError, match="made by merge"):
        api.import_release(tmp_path / "One/in", tmp_path / "joint")
    later = api.import_release(tmp_path / "Two/in", tmp_path / "later", previous=tmp_path / "joint")
    assert splits(later) == splits(parts[1])


def test_a_child_in_two_splits_is_refused_with_a_way_out(tmp_path):
    first = lab(tmp_path / "first", "One")
    child = next(child for child, split in splits(first).items() if split == "test")[-1]
    put(tmp_path / f"second/One/{child}/later.cha", chat(("CHI", "more .", 0, 900), corpus="One"))
    second = api.import_release(tmp_path / "second", tmp_path / "r2")
    with pytest.raises(ReleaseError, match=rf"(?s)--previous.*One/{child} is in test.*is in train"):
        api.merge([first, second], tmp_path / "joint")
    assert not (tmp_path / "joint/release.json").exists()
    second = api.import_release(tmp_path / "second", tmp_path / "r2", previous=first.folder, fresh=True)
    assert splits(api.merge([first, second], tmp_path / "joint")) == splits(first)


def test_the_same_audio_under_another_name_cannot_be_in_two_splits(made):
    release = api.Release(made / "release")
    name = next(row["recording_id"] for row in release.clips.to_pylist() if row["split"] == "test")
    put(made / "other/Other/x/a.cha", chat(("CHI", "hi .", 500, 1500), corpus="Other"))
    media = next((made / "media").glob(f"{name}.*"))
    shutil.copy(media, made / f"other/Other/x/a{media.suffix}")
    other = api.import_release(made / "other", made / "r2", media_root=made / "other")
    with pytest.raises(ReleaseError, match="Other/x/a is in train"):
        api.merge([release, other], made / "joint")


def test_two_labs_recordings_with_one_name_do_not_replace_each_other(tmp_path):
    for name in "ab":
        put(tmp_path / name / "visit.srt", f"1\n00:00:01,000 --> 00:00:02,000\nCHI: I am {name}\n")
    parts = [api.import_release(tmp_path / name, tmp_path / f"release-{name}") for name in "ab"]
    with pytest.raises(ReleaseError, match="different recordings under one name"):
        api.merge(parts, tmp_path / "joint")


def test_diff_lists_each_kind_of_change_whatever_the_root_and_saves_text_as_text(tmp_path):
    old = [
        ("same .", 0, 900),
        ("gone .", 4000, 4900),
        ("moved .", 8000, 8900),
        ("old .", 12000, 12900),
        ("a .", 16000, 16900),
    ]
    new = [old[0], ("moved .", 8200, 8900), ("+< new .", 12000, 12900), ("b .", 16100, 16900), ("come .", 20000, 20900)]
    put(tmp_path / "old/Toy/kid/a.cha", chat(*(("CHI", *line) for line in old)))
    put(tmp_path / "new/Toy/kid/a.cha", chat(*(("CHI", *line) for line in new)))
    found = api.diff(
        api.import_release(tmp_path / "old", tmp_path / "r1"), api.import_release(tmp_path / "new/Toy", tmp_path / "r2")
    )
    found.save(tmp_path / "changes.csv")
    with (tmp_path / "changes.csv").open(encoding="utf-8-sig") as file:
        assert [(row["change"], row["old_text"], row["new_text"]) for row in csv.DictReader(file)] == [
            ("removed", "gone .", ""),
            ("moved", "moved .", "moved ."),
            ("reworded", "old .", "'+< new ."),
            ("moved and reworded", "a .", "b ."),
            ("added", "", "come ."),
        ]
    assert "1 clips added, 1 removed, 2 moved, 2 with new text" in str(found)


def test_a_diff_shows_no_text_of_a_corpus_that_is_held_back(tmp_path):
    found = api.diff(lab(tmp_path / "a", "Nelson", "a", "secret"), lab(tmp_path / "b", "Nelson", "a", "private"))
    assert found.clips["change"].to_pylist() == ["reworded"]
    assert not any(word in f"{found} {found.clips.to_pylist()}" for word in ("secret", "private"))


def test_evaluate_gives_time_turns_and_yield_for_each_child_and_role(tmp_path, capsys):
    lines = [
        ("CHI", "a .", 0, 1000),
        ("CHI", "b .", 1200, 1700),
        ("MOT", "c .", 3000, 5000),
        ("CHI", "d ."),
        ("MOT", "e ."),
    ]
    for visit in "12":
        put(tmp_path / f"in/Toy/kid/{visit}.cha", chat(*lines))
    api.import_release(tmp_path / "in", tmp_path / "release")
    assert main(["evaluate", str(tmp_path / "release"), "--out", str(tmp_path / "children.tsv")]) == 0
    assert "Turns" in capsys.readouterr().out
    assert [line.split("\t")[1:] for line in (tmp_path / "children.tsv").read_text().splitlines()] == [
        "child_id role split recordings lines turns timed_lines speech_s clipped_lines clips clips_s yield_pct".split(),
        "Toy/kid Mother train 2 4 4 2 4.0 0 0 0.0 0.0".split(),
        "Toy/kid Target_Child train 2 6 4 4 3.0 4 2 4.4 66.7".split(),
    ]
