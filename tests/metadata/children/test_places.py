import pytest

from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.records import Place


@pytest.mark.parametrize("above", [["data"], ["home", "thomas", "childes", "Eng-NA"]])
def test_the_root_that_was_given_changes_nothing(above):
    folders = [*above, "Brown", "Adam"]
    places = [place_of("/".join([*folders[n:], "020304"]), folders[:n], "Brown") for n in range(len(folders) + 1)]
    assert {(place.corpus, place.path) for place in places} == {("Brown", "Brown/Adam/020304")}


@pytest.mark.parametrize("corpus", ["Smith", "Brown"])
@pytest.mark.parametrize(
    "root", ["data", "home/{}/study", "home/{}/study/transcripts", "mnt/{}/study", "data/{}", "data/french/study"]
)
@pytest.mark.parametrize("spell", [str, str.lower])
def test_the_users_own_folders_are_never_part_of_a_path(corpus, root, spell):
    place = place_of("kid/s", root.format(spell(corpus)).split("/"), corpus)
    assert place == Place("kid/s", corpus, f"{corpus}/kid/s")
