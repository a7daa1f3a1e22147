import json
import shutil
import zipfile

import numpy as np
import pytest

from childes_aligned import ChildesAlignedWarning, Release, import_release, load_dataset, summary
from childes_aligned.metadata.errors import InputError
from tests.making import babble, chat, encode, full_decode, media_file, put, tree


def reasons(release):
    return [(row["reason"], row["fault"]) for row in release.left_out.to_pylist()]


def test_each_line_is_in_a_clip_or_left_out_with_its_reason(tmp_path):
    lines = [
        ("CHI", "&-um (be)cause [?] .", 1000, 2000),
        ("CHI", "xxx up .", 4000, 5000),
        ("CHI", "backwards .", 7000, 6000),
    ]
    lines += [
        ("CHI", "long .", 6000, 60_000),
        ("CHI", "quiet .", 8200, 8800),
        ("CHI", "0 .", 9500, 9900),
        ("CHI", "none ."),
    ]
    put(tmp_path / "t/Toy/Kid/a.cha", chat(*lines, ("CHI", "late .", 11_000, 12_000)))
    encode(tmp_path / "m/Toy/Kid/a.wav", babble(10) * (np.arange(160_000) < 128_000))
    with pytest.warns(ChildesAlignedWarning, match="not checked against a recogniser"):
        release = import_release(tmp_path / "t", tmp_path / "r", media_root=tmp_path / "m", configs=["general", "asr"])
    assert release.clips["text"].to_pylist() == ["&-um (be)cause [?] .", "xxx up .", "um cause"]
    assert release.info["asr_checked"] is False
    assert {row["utterance_index"]: row["reason"] for row in release.left_out.to_pylist()} == {
        1: "unintelligible",
        2: "bullet ends before it starts",
        3: "bullet too long for its words",
        4: "near-silent",
        5: "no speech",
        6: "no bullet",
        7: "bullet past the end of the media",
    }


def test_one_bad_recording_neither_stops_the_others_nor_passes_in_silence(made):
    put(made / "transcripts/a.cha", "junk")
    put(made / "transcripts/b.cha", chat(("CHI", "hola .", 0, 900), language="spa"))
    put(media_file(made, 0), media_file(made, 0).read_bytes()[:60_000])
    media_file(made, 1).unlink()
    release = import_release(made / "transcripts", made / "r", media_root=made / "media", jobs=2)
    assert len(release.recordings) == 4
    assert reasons(release) == [
        ("unreadable", True),
        ("not English", False),
        ("media truncated", True),
        ("media missing", True),
    ]


def test_a_wrong_media_root_does_not_replace_a_good_release(made):
    with pytest.raises(InputError, match="no release was written"):
        import_release(made / "transcripts", made / "release", media_root=made / "transcripts")
    with pytest.raises(InputError, match="left as it is"):
        import_release(put(made / "a.cha", chat(("CHI", "untimed ."))), made / "release")
    assert len(Release(made / "release").clips) == 60


def test_a_zip_of_transcripts_gives_the_folders_release(made):
    shutil.make_archive(made / "Toy", "zip", made / "transcripts")
    zipped = import_release(made / "Toy.zip", made / "r", media_root=made / "media", configs=["general", "asr"])
    assert zipped.clips == Release(made / "release").clips


def test_a_table_keeps_its_times_text_and_configs(tmp_path):
    rows = [
        {
            "recording_id": f"childes/Eng-NA/Brown/{kid}/020304",
            "start_ms": 10,
            "end_ms": 920 + n,
            "text": "No [/]  no ! ",
            "child_age": "2;03.04",
            "split": "train",
        }
        for n, kid in enumerate(["Adam", "Eve", "Sarah"])
    ]
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("general/train.jsonl", "\n".join(map(json.dumps, rows)))
        archive.writestr(
            "general/train.csv", "\n".join(",".join(map(str, row)) for row in (rows[0], *map(dict.values, rows)))
        )
        archive.writestr("timestamps_asr.jsonl", json.dumps(rows[0]))
    clips = import_release(tmp_path / "t.zip", tmp_path / "r").clips.to_pylist()
    assert [(c["config"], c["child_id"], c["end_ms"]) for c in clips] == [
        ("general", "Brown/adam", 920),
        ("asr", "Brown/adam", 920),
        ("general", "Brown/eve", 921),
        ("general", "Brown/sarah", 922),
    ]
    assert {(c["text"], c["age_months"]) for c in clips} == {("No [/]  no ! ", 27.13)}
    assert {c["split"] for c in clips} == {"train", "validation", "test"}


@pytest.mark.parametrize("copied", ["audio", "transcript"])
def test_a_recording_filed_under_two_children_is_in_one_split(made, copied):
    splits = {row["split"]: row["recording_id"] for row in Release(made / "release").recordings.to_pylist()}
    source, target = (splits[name] for name in ("test", "validation"))
    if copied == "audio":
        next((made / "media").glob(f"{target}.*")).unlink()
        encode(
            made / "media" / f"{target}.mp3",
            babble(21, 22_050, int(source.split("/")[3][-1])),
            22_050,
            32_000,
            {"write_xing": "0"},
        )
    else:
        shutil.copy(made / "transcripts" / f"{source}.cha", made / "transcripts" / f"{target}.cha")
    release = import_release(made / "transcripts", made / "r", media_root=made / "media" if copied == "audio" else None)
    assert len({row["split"] for row in release.recordings.to_pylist() if row["recording_id"] in (source, target)}) == 1


def test_children_keep_their_split_even_after_missing_a_version(made):
    first = Release(made / "release").children.to_pylist()
    held_out = next(row["child_id"] for row in first if row["split"] == "test").removeprefix("Toy/").title()
    folder = made / "transcripts/childes/Eng-NA/Toy"
    shutil.move(folder / held_out, made / held_out)
    import_release(made / "transcripts", made / "v2", previous=made / "release")
    shutil.move(made / held_out, folder / held_out)
    put(folder / held_out / "030000.cha", chat(*[("CHI", "more .", 5000 * n, 5000 * n + 3000) for n in range(200)]))
    third = import_release(made / "transcripts", made / "v3", previous=made / "v2")
    assert (third.children.to_pylist(), third.info["version"]) == (first, "1.2.0")


def test_a_table_of_children_joins_them(made):
    table = put(made / "children.csv", "Path;Child\nToy/Kid0;twin\nToy/Kid1/*;twin\n")
    assert len(import_release(made / "transcripts", made / "r", children=table).children) == 5


def test_every_real_transcript_is_imported_or_left_out_for_a_stated_reason(shared, tmp_path):
    release = import_release(shared / "chat", tmp_path / "r", configs=["general", "asr"])
    accounted = set(release.places) | set(release.left_out["recording_id"].to_pylist())
    assert len(accounted) == len(list((shared / "chat").rglob("*.cha")))
    assert not any(fault for _, fault in reasons(release))


@pytest.mark.parametrize("names_it", ["header", "bullets"])
@pytest.mark.parametrize("with_media", [True, False])
def test_clips_come_from_the_media_that_the_transcript_names(tmp_path, names_it, with_media):
    text = chat(("CHI", "more juice .", 1000, 2400), corpus="Lab")
    text = (
        text.replace("\tx,", "\tVisit3.mp3,")
        if names_it == "header"
        else text.replace("\x151000", '\x15%snd:"visit3"_1000')
    )
    put(tmp_path / "t/Lab/kid/visit3_checked.cha", text)
    right = encode(tmp_path / "m/Lab/kid/visit3.wav", babble(5, seed=1))
    encode(tmp_path / "m/Lab/kid/visit3_checked.wav", babble(5, seed=2))
    import_release(tmp_path / "t", tmp_path / "r", media_root=tmp_path / "m" if with_media else None)
    (row,) = load_dataset(tmp_path / "r", media_root=tmp_path / "m", split="train")
    assert np.array_equal(row["audio"]["array"] * 32768, full_decode(right)[16 * 500 : 16 * 2900])


def test_a_release_is_the_same_wherever_its_folders_lay(tmp_path):
    for root in ("plain", "home/smith/study", "mnt/Smith/french/work"):
        for number, kid in enumerate(["anna", "ben", "cleo"]):
            put(tmp_path / root / f"transcripts/{kid}/s.cha", chat(("CHI", "hi .", 1000, 2000), corpus="Smith"))
            encode(tmp_path / root / f"media/{kid}/s.wav", babble(5, seed=number))
        release = import_release(
            tmp_path / root / "transcripts", tmp_path / root / "r", media_root=tmp_path / root / "media"
        )
        assert release.clips["child_id"].to_pylist() == ["Smith/anna", "Smith/ben", "Smith/cleo"]
        assert tree(tmp_path / root / "r") == tree(tmp_path / "plain/r")
    assert "Smith/anna: anna/s" in summary(release)


def test_a_command_never_reads_its_own_output(made):
    put(made / "project/times.csv", "recording_id,start_ms,end_ms,text\nToy/Kid0/020304,0,900,hi\n")
    put(made / "project/README.txt", "These are our times.")
    for out in ("release", ".", "release", "."):
        release = import_release(made / "project", made / "project" / out)
        assert (len(release.clips), len(release.left_out)) == (1, 0)
