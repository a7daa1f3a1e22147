import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from childes_aligned import Release, import_release
from childes_aligned.metadata.errors import ChildesAlignedError, ReleaseError, UsageError
from childes_aligned.metadata.storage.files import locked
from tests.making import put, tree


@pytest.mark.parametrize(
    ("table", "column", "value", "problem"),
    [
        ("clips", "end_ms", 0, "impossible times"),
        ("clips", "text", None, "empty 'text'"),
        ("clips", "split", "dev", "split other than"),
        ("clips", "config", "../x", "bad config name"),
        ("clips", "recording_id", "../../x", "unlisted recording"),
        ("recordings", "recording_id", "../../x", "not a plain relative path"),
        ("recordings", "path", "/etc/x", "not a plain relative path"),
    ],
)
def test_an_inconsistent_or_hostile_release_is_refused(made, table, column, value, problem):
    rows = pq.read_table(path := made / f"release/{table}.parquet")
    rows = rows.set_column(rows.column_names.index(column), column, [[value, *rows[column].to_pylist()[1:]]])
    pq.write_table(rows, path)
    with pytest.raises(ReleaseError, match=f"{table}.parquet.*{problem}"):
        _ = Release(made / "release").clips


def test_a_child_in_two_splits_is_refused(made):
    clips = Release(made / "release").clips
    pq.write_table(clips.set_column(6, "child_id", [["one"] * len(clips)]), made / "release/clips.parquet")
    with pytest.raises(ReleaseError, match="one child_id in two splits"):
        _ = Release(made / "release").clips


def test_a_later_format_asks_for_an_upgrade(made):
    put(made / "release/release.json", json.dumps({"format": "childes-aligned", "format_version": 2}))
    with pytest.raises(ReleaseError, match="Upgrade"):
        Release(made / "release")


def test_a_write_that_dies_half_way_reads_as_the_new_release(made, monkeypatch):
    moves, replace = iter(range(99)), Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda self, to: replace(self, to) if next(moves) < 2 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            import_release(made / "transcripts/childes/Eng-NA/Toy/Kid0", made / "release", version="2.0.0")
    release = Release(made / "release")
    assert (release.info["version"], len(release.recordings), len(release.clips)) == ("2.0.0", 1, 10)


def test_files_that_are_not_ours_are_not_replaced_and_two_runs_do_not_mix(made):
    put(made / "out/clips.parquet", "mine")
    with pytest.raises(UsageError, match="not part of a release"):
        import_release(made / "transcripts", made / "out")
    before = tree(made / "release")
    with locked(made / "release"), pytest.raises(ChildesAlignedError, match="another run"):
        import_release(made / "transcripts", made / "release")
    assert tree(made / "release") == before
