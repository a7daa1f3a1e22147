import os
import zipfile

import pytest

from childes_aligned import import_release
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.storage.sources import find_sources
from tests.making import chat, put

CLEAN = chat(("MOT", "what's that ?", 0, 900), ("CHI", "a &-um doggie .", 1000, 2000), ("CHI", "0 ."))


def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.cha", bytes(80 << 20))
    with pytest.raises(InputError, match="expands to 80 MiB"):
        find_sources(tmp_path / "a.zip", [".cha"])


def test_folders_are_searched_through_links_but_not_round_loops(tmp_path):
    for name in ("in/A.CHA", "in/0docs/b.cha", "in/._c.cha", "elsewhere/d.cha"):
        put(tmp_path / name, CLEAN)
    (tmp_path / "in/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert [source.name for source in find_sources(tmp_path / "in", [".cha"])] == ["A.CHA", "link/d.cha"]


def test_a_folder_that_cannot_be_read_is_a_fault_and_stops_nothing(made, monkeypatch):
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith(("transcripts/childes/Eng-NA/Toy/Kid0", "media/childes/Eng-NA/Toy/Kid1")):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    (made / "transcripts/drive").symlink_to(made / "unplugged")
    release = import_release(made / "transcripts", made / "r", media_root=made / "media")
    details = [row["detail"] for row in release.left_out.to_pylist() if row["fault"]]
    assert (len(release.recordings), len(details)) == (4, 3)
    for detail, wanted in zip(details, ("Kid0 cannot be read", "Kid1 cannot be read", "not there"), strict=True):
        assert wanted in detail
