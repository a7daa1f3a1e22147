import zipfile

import pytest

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
