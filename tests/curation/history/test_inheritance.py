"""A release remembers its past: no child or audio changes split, and no edit is lost or moved."""

import functools
import json
import os
import random as randomness
import shutil

import numpy as np
import pytest

from childes_aligned import Release, import_release, keywords, push
from childes_aligned.curation.report.page_edits import PageEdits
from childes_aligned.metadata.errors import UsageError
from tests.making import babble, chat, encode, put, tree


def splits_of(release):
    return {row["child_id"]: row["split"] for row in release.clips.to_pylist()}


def edits_file(path, *rows):
    return put(path, json.dumps({"format": "childes-aligned edits 1", "edits": rows}))


def test_the_same_command_on_more_children_keeps_every_split_and_gives_the_next_version(tmp_path):
    def add(numbers):
        for n in numbers:
            put(
                tmp_path / f"t/Lab/kid{n}/s.cha",
                chat(("CHI", f"line {n} .", 1000, 2000 + n * 370 % 9000), corpus="Lab"),
            )
        return import_release(tmp_path / "t", tmp_path / "r")

    first = splits_of(add(range(42)))
    assert add([]).version == "1.0.0"
    second = add(range(42, 47))
    assert first.items() <= splits_of(second).items()
    assert second.version == "1.1.0"
    assert not first.items() <= splits_of(import_release(tmp_path / "t", tmp_path / "r", fresh=True)).items()


def test_one_kind_of_release_does_not_replace_another(made):
    before = tree(made / "release")
    with pytest.raises(UsageError, match=r"made by import.*--fresh"):
        keywords(made / "transcripts", ["line0"], made / "release")
    assert tree(made / "release") == before
    words = keywords(made / "transcripts", ["line0"], made / "words", previous=made / "release")
    assert splits_of(words) == splits_of(Release(made / "release"))


def test_the_table_of_children_and_the_configs_are_inherited(made):
    table = put(made / "children.csv", "path,child\nToy/Kid0,twins\nToy/Kid1,twins\nToy/New*,twins\n")
    first = import_release(made / "transcripts", made / "v1", children=table, configs=["general", "asr"])
    assert import_release(made / "transcripts", made / "v2", previous=made / "v1").clips == first.clips
    put(made / "transcripts/Toy/New/030000.cha", chat(("CHI", "hi .", 0, 900)))
    assert splits_of(import_release(made / "transcripts", made / "v2")) == splits_of(first)


@pytest.mark.parametrize("root", ["t", "t/Lab"])
def test_an_edit_follows_its_line_past_others_like_it_and_to_another_root(tmp_path, root):
    lines = [
        ("CHI", text, 3000 * n, 3000 * n + 900) for n, text in enumerate(["a .", "b .", "yeah .", "c .", "yeah ."])
    ]
    path = put(tmp_path / "t/Lab/kid/s.cha", chat(*lines, corpus="Lab"))
    edits = edits_file(
        tmp_path / "e.json", {"recording_id": "Lab/kid/s", "utterance_index": 2, "text": "yeah .", "verdict": "reject"}
    )
    import_release(tmp_path / "t", tmp_path / "r")
    put(path, chat(*lines[2:], corpus="Lab"))
    for given in (edits, edits, None):  # the file still has the old number
        release = import_release(tmp_path / root, tmp_path / "r", edits=given)
        assert release.utterances["start_ms"].to_pylist() == [None, 9000, 12_000]
        assert release.left_out["reason"].to_pylist() == ["rejected by a listener"]


def test_an_edit_whose_line_is_gone_is_reported_once_and_applies_again_when_it_is_back(tmp_path):
    lines = [("CHI", "yeah .", 3000 * n, 3000 * n + 900) for n in range(3)]
    edits = edits_file(
        tmp_path / "e.json", {"recording_id": "s", "utterance_index": 1, "text": "yeah .", "verdict": "reject"}
    )
    outcomes = []
    for own, given in ((lines, edits), (lines[::2], None), (lines[::2], None), (lines, None)):
        release = import_release(put(tmp_path / "s.cha", chat(*own)), tmp_path / "r", edits=given)
        outcomes += [(row["reason"], row["fault"]) for row in release.left_out.to_pylist()]
    rejected = ("rejected by a listener", False)
    assert outcomes == [rejected, ("edit not applied", True), ("edit not applied", False), rejected]


def test_the_page_takes_back_an_inherited_edit(made):
    row = {"recording_id": "childes/Eng-NA/Toy/Kid0/020304", "utterance_index": 0, "text": "word0 &-um line0 ."}
    for verdict, count in (("reject", 58), (None, 60)):
        page = PageEdits(Release(made / "release"), made / f"{verdict}.json")
        page.save({**row, "verdict": verdict})
        assert len(page.rows()) == (verdict is not None)
        assert len(import_release(made / "transcripts", made / "release", edits=page.path).clips) == count


class World:
    """A lab's folders, with the truth of who is in each file, kept apart from what the files are called."""

    def __init__(self, folder, seed):
        self.folder = folder
        self.random = randomness.Random(seed)
        self.counter = iter(range(1, 10_000))
        self.homes = {}  # each child's folder
        self.files = {}  # by (child, stem): the seed of its audio, its lead-in, and its lines
        self.splits = {}  # of each child and each audio, once it has been seen
        self.verdicts = {}  # by (child, stem) and the start of the line's bullet
        self.out = None
        self.pushed = False

    def add(self):
        child = self.random.choice([*self.homes, next(self.counter), next(self.counter)])
        self.homes.setdefault(child, f"kid{child}")
        texts = [self.random.choice(["yeah .", "yeah .", "no .", "my ball ."]) for _ in range(6)]
        lines = [(text, 1000 + 2500 * n + self.random.randrange(400)) for n, text in enumerate(texts)]
        self.files[child, f"visit{next(self.counter)}"] = (next(self.counter), 0, lines)

    def remove(self):
        if len(self.files) > 2:
            del self.files[self.random.choice(sorted(self.files))]

    def rename(self):
        """Sometimes two children take each other's folder names."""
        first, second = (self.random.choice(sorted(self.files))[0] for _ in range(2))
        known = {child for child, stem in self.files if (child, stem) in self.released}
        if self.random.random() < 0.3 and {first, second} <= known and self.released <= set(self.files):
            self.homes[first], self.homes[second] = self.homes[second], self.homes[first]
        elif first in known:
            self.homes[first] = f"child{next(self.counter)}"

    def copy(self):
        """Another child's folder gets a recording, with a longer lead-in."""
        audio, _, lines = self.files[self.random.choice(sorted(self.files))]
        child = self.random.choice([*self.homes, next(self.counter)])
        self.homes.setdefault(child, f"kid{child}")
        self.files[child, f"visit{next(self.counter)}"] = (
            audio,
            1000,
            [(f"other{n} .", start + n) for (_, start), n in zip(lines[:3], self.counter, strict=False)],
        )

    def change_lines(self):
        key = self.random.choice(sorted(self.files))
        audio, lead_ms, lines = self.files[key]
        lines = [line for line in lines if len(lines) < 5 or self.random.random() < 0.8]
        self.files[key] = (
            audio,
            lead_ms,
            sorted([*lines, ("yeah .", 500 + next(self.counter))], key=lambda line: line[1]),
        )

    def edit(self):
        page = PageEdits(Release(self.out), self.folder / "edits.json")
        rows = [row for row in Release(self.out).utterances.to_pylist() if row["utterance_index"] > 0]
        row = self.random.choice(rows)
        span = self.random.choice([None, (row["bullet_start_ms"] + 50, row["bullet_start_ms"] + 750)])
        page.save(
            {
                **row,
                "verdict": "accept" if span else "reject",
                **dict(zip(["start_ms", "end_ms"], span or (0, 0), strict=True)),
            }
        )
        self.verdicts[self.keys[row["recording_id"]], row["bullet_start_ms"]] = span
        self.rerun(page.path)

    def push(self):
        self.rerun()
        push(self.out, "lab/times", f"v{next(self.counter)}", permission=True)
        self.rerun(previous="lab/times")

    def rerun(self, edits=None, previous=None):
        self.write()
        if self.out is None or previous or self.random.random() < 0.3:
            previous = previous or self.out
            self.out = self.folder / f"release{next(self.counter)}"
        root = self.folder / self.random.choice(["transcripts", "transcripts/Lab"])
        self.check(import_release(root, self.out, media_root=self.folder / "media", previous=previous, edits=edits))

    def write(self):
        for name in ("transcripts", "media"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for (child, stem), (audio, lead_ms, lines) in self.files.items():
            timed = [("CHI", text, start + lead_ms, start + lead_ms + 900) for text, start in lines]
            put(self.folder / f"transcripts/Lab/{self.homes[child]}/{stem}.cha", chat(*timed, corpus="Lab"))
            samples = np.hstack([np.zeros((1, 8 * lead_ms), np.float32), sound(audio)])
            encode(self.folder / f"media/Lab/{self.homes[child]}/{stem}.wav", samples, 8000)

    def check(self, release):
        by_stem = {stem: (child, stem) for child, stem in self.files}
        self.keys = {name: by_stem[name.rpartition("/")[2]] for name in release.places}
        self.released = set()
        for row in release.recordings.to_pylist():
            key = self.keys[row["recording_id"]]
            audio, lead_ms, _ = self.files[key]
            if row["split"] is None:  # only a copy under the wrong child is ever left out
                assert lead_ms or any(own[:2] == (audio, 1000) for own in self.files.values())
                continue
            self.released.add(key)
            for who in (("child", key[0]), ("audio", audio)):
                assert self.splits.setdefault(who, row["split"]) == row["split"], who
        for row in release.utterances.to_pylist():
            key = (self.keys[row["recording_id"]], row["bullet_start_ms"])
            wanted = self.verdicts.get(key, (row["bullet_start_ms"], row["bullet_end_ms"])) or (None, None)
            assert (row["start_ms"], row["end_ms"]) == wanted, key


@functools.cache
def sound(seed):
    return babble(17, 8000, seed)


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "6"))))
def test_in_a_random_history_no_child_or_audio_changes_split_and_no_edit_is_lost_or_moved(tmp_path, hub, seed):
    world = World(tmp_path, seed)
    for _ in range(6):
        world.add()
    world.rerun()
    for step in world.random.choices("add remove rename copy change_lines edit edit rerun push".split(), k=25):
        getattr(world, step)()
    world.rerun()
