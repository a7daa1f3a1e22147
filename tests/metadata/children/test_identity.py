import csv
from collections import Counter, defaultdict

import pytest

from childes_aligned import ChildesAlignedWarning
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.children.corpora import known_corpus, place_of
from childes_aligned.metadata.children.identity import child_of, identify


def children(*paths, overrides=None):
    return [found[0] for found in identify(map(place_of, paths), overrides).values()]


@pytest.mark.parametrize(
    ("paths", "ids"),
    [
        (["Brown/Adam/020304", "Brown/Eve/020304"], ["Brown/adam", "Brown/eve"]),
        (["Gleason/Father/david", "phon/Eng-NA/CHAT/Gleason/Mother/david"], ["Gleason/david"] * 2),
        (["HSLLD/HV1/BR/acebr1", "HSLLD/HV5/LW/acelw5"], ["HSLLD/ace"] * 2),
        (["Bates/Free28/ed28", "Bates/Snack28/ed_snack", "Bates/Story28/edst"], ["Bates/ed"] * 3),
        (["Thomas/020012", "Thomas/040000"], ["Thomas"] * 2),
        (["New/Ann/020304", "New/Bob/020304"], ["New/ann", "New/bob"]),
        (["New/Play/ann1", "New/Meal/ann_b"], ["New/meal"] * 2),
        (["New/Home/020304", "New/Lab/020511"], ["New"] * 2),
        (["New/Ann/020304", "New/020304"], ["New"] * 2),
    ],
)
def test_children_are_told_apart_by_rule_and_grouped_when_unsure(paths, ids):
    assert children(*paths) == ids


def test_the_root_that_was_given_changes_nothing():
    folders = ["home", "thomas", "childes", "Eng-NA", "Brown", "Adam"]
    places = {place_of("/".join([*folders[n:], "020304"]), folders, "Brown")[1:] for n in range(7)}
    assert places == {("Brown", "Brown/Adam/020304", "Eng-NA")}


def test_each_of_several_target_children_has_an_id():
    (pair,) = identify([place_of("Garvey/amyann")]).values()
    assert [child_of(pair, code, ["ANN", "CHI"]) for code in ("CHI", "ANN")] == ["Garvey/amy", "Garvey/ann"]


def test_a_users_table_overrides_the_rules_and_idle_rows_are_reported():
    with pytest.warns(ChildesAlignedWarning, match="typo"):
        found = children("New/a1", "New/a2", "New/b1", overrides={"new/a*": "A", "New/b1.cha": "B", "typo": "C"})
    assert found == ["A", "A", "B"]


def test_the_rules_agree_with_real_ages_and_sexes(shared):
    with (shared / "chat/paths.tsv").open() as file:
        rows = {place_of(row["path"][:-4]): row for row in csv.DictReader(file, delimiter="\t")}
    assert all(known_corpus(place.corpus).child.match(place.path.lower().partition("/")[2]) for place in rows)
    sexes, ages, ids = defaultdict(Counter), defaultdict(list), identify(rows)
    for place, row in rows.items():
        if row["target_codes"] == "CHI":
            sexes[ids[place.recording_id][0]].update([row["sex"]] * bool(row["sex"]))
            ages[ids[place.recording_id][0]] += filter(None, [age_in_months(row["age"])])
    # One stray header is a typing slip in the corpus. More would be two children under one id.
    assert {child for child, counts in sexes.items() if len(counts) > 1 and min(counts.values()) > 1} == {
        "Edinburgh/hakeem",
        "NewmanRatner/5244",
    }
    one_visit = ("OCSC/", "Hall/", "Gelman/", "Nippold/", "TD/", "Morisset/", "Tommerdahl/", "Warren/")
    assert [c for c, own in ages.items() if c.startswith(one_visit) and own and max(own) - min(own) > 6] == []
