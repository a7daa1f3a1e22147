import csv
from collections import Counter, defaultdict
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.children.evidence import Sighting
from childes_aligned.metadata.children.identity import identify
from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.records import Speaker


def sighting(line):
    """A path, and then any of: m or f, an age, a date, and a name."""
    path, *facts = line.split()
    sex = next(({"m": "male", "f": "female"}[fact] for fact in facts if fact in ("m", "f")), None)
    age = next((fact for fact in facts if ";" in fact), None)
    recorded = next((date.fromisoformat(fact) for fact in facts if "-" in fact), None)
    name = next((fact for fact in facts if fact.istitle()), None)
    return Sighting(place_of(path), {"CHI": Speaker("Target_Child", age, sex, name=name)}, recorded)


def children(lines, named=None):
    sightings = [sighting(line) for line in lines.split(",")]
    found = identify(sightings, named or {}).identities
    names = (own.place.recording_id for own in sightings)
    return " ".join(
        found[name].ids["CHI"].partition("/")[2] or found[name].ids["CHI"] if name in found else "?" for name in names
    )


@pytest.mark.parametrize(
    ("lines", "ids"),
    [
        ("Brown/Adam/020304, Brown/Eve/020304", "adam eve"),
        ("Gleason/Father/david, phon/Eng-NA/CHAT/Gleason/Mother/david", "david david"),
        ("HSLLD/HV1/BR/acebr1, HSLLD/HV5/LW/acelw5", "ace ace"),
        ("Bates/Free28/ed28, Bates/Snack28/ed_snack, Bates/Story28/edst", "ed ed ed"),
        ("Thomas/020012, Thomas/040000", "Thomas Thomas"),
        # A stray file goes to the one child that it fits, or is a new child, or is left out.
        ("Brown/Adam/1 m, Brown/Eve/1 f, Brown/Sarah/1 f, Brown/extra m", "adam eve sarah adam"),
        ("Brown/Adam/1 m, Brown/Eve/1 f, Brown/Sarah/1 f, Brown/extra f", "adam eve sarah ?"),
        ("Brown/Eve/1 f, Brown/Sarah/1 f, Brown/extra m", "eve sarah extra"),
        (
            "Brown/Eve/1 1;06.02 1962-10-15, Brown/Sarah/1 2;03.05 1963-10-28, Brown/x 2;06.02 1963-10-15",
            "eve sarah eve",
        ),
        ("New/Ann/020304, New/Bob/020304, New/extra", "ann bob ?"),
    ],
)
def test_a_known_layout_names_the_child_and_a_stray_file_does_not_undo_that(lines, ids):
    assert children(lines) == ids


@pytest.mark.parametrize(
    ("lines", "ids"),
    [
        ("L/Ann/020304, L/Bob/020304", "ann bob"),
        ("L/kid1/s, L/kid2/s", "kid1 kid2"),
        ("L/D01/d01_tiled, L/D02/d02_tiled", "d01 d02"),
        ("L/anna/01 2;00, L/anna/02 2;03, L/ben/01 2;00, L/ben/02 2;04", "anna anna ben ben"),
        ("L/anna/blocks f, L/anna/puzzle f, L/ben/blocks m, L/ben/puzzle m", "anna anna ben ben"),
        # Folders that are named for the occasion
        ("L/18m/18m_anna 1;06, L/24m/24m_anna 2;00, L/18m/18m_ben 1;06, L/24m/24m_ben 2;00", "anna anna ben ben"),
        ("L/18m/18m_anna, L/24m/24m_anna, L/30m/30m_anna", "anna anna anna"),
        ("L/2y6m/anna, L/3yo/anna, L/2y6m/ben", "anna anna ben"),
        ("L/Visit-1/v1_anna, L/visit_2/v2_anna, L/T3/T3_ben, L/T4/ben", "anna anna ben ben"),
        ("L/2021-03-15/20210315_anna, L/15mar22/anna, L/2021-03-15/ben", "anna anna ben"),
        ("L/m18/anna 1;06, L/m24/anna 2;00, L/m18/ben 1;06 m, L/m24/ben 2;00 m", "m18 m18 m18 m18"),
        ("L/m18/anna 1;06 f, L/m24/anna 2;00 f, L/m18/ben 1;06 m, L/m24/ben 2;00 m", "anna anna ben ben"),
        ("L/early/early_anna f, L/late/late_anna f, L/early/early_ben m, L/late/late_ben m", "anna anna ben ben"),
        ("L/Play/ann1, L/Meal/anna_b, L/Play/ann2", "ann ann ann"),
        ("L/Home/020304, L/Lab/020511", "L L"),
        # Only the headers can tell
        ("L/early/x 1;06.02 2020-01-10, L/late/y 2;00.05 2020-07-13", "early early"),
        ("L/early/x Anna, L/late/y Anna, L/other/z Ben", "early early other"),
        (
            "L/t1/1 1;06 2020-01-10, L/t2/1 2;00 2020-07-10, L/t1/2 3;00 2020-01-12, L/t2/2 3;06 2020-07-12",
            "t1/1 t1/1 t1/2 t1/2",
        ),
        ("L/v1 1;06 2020-01-10, L/v2 2;00 2020-07-10, L/v3 3;00 2020-01-12, L/v4 3;06 2020-07-12", "v1 v1 v3 v3"),
        ("L/anna/020000 2;00 2020-05-05, L/anna/030000 3;00 2020-05-05, L/ben/020000 2;00 2020-05-05", "anna anna ben"),
        # Flat folders
        ("L/P01_visita 2;00, L/P02_visita 2;05, L/P01_visitb 2;06", "p01 p02 p01"),
        ("L/anna1, L/anna2, L/ben1", "anna anna ben"),
        ("L/ABC001 f, L/ABC002 m, L/ABC003 f", "abc001 abc002 abc003"),
        ("L/blocks f, L/park f", "L L"),
        ("L/001 2;00, L/002 2;01, L/003 2;02", "L L L"),
    ],
)
def test_other_corpora_are_guessed_from_all_the_evidence_and_joined_when_unsure(lines, ids):
    assert children(lines) == ids


OCCASIONS = [
    "{age}m",
    "{age}mo",
    "age{age}",
    "visit{n}",
    "Session_{n}",
    "T{n}",
    "2020-0{n}-11",
    "wave {n}",
    "{n}",
    "{word}",
]
LAYOUTS = ["{o}/{o}_{c}", "{o}/{c}", "{c}/{o}", "{c}_{o}", "{o}_{c}", "{o}/{c}/{c}", "{c}/{o}/rec"]


@given(
    st.sampled_from(LAYOUTS),
    st.sampled_from(OCCASIONS),
    st.sampled_from([["anna", "ben", "cleo", "dev"], ["P01", "P02", "P03", "P04"], ["101", "102", "203", "204"]]),
    st.lists(st.sampled_from("mf"), min_size=4, max_size=4),
    st.booleans(),
)
def test_however_the_visits_are_filed_a_child_has_one_id(layout, occasion, names, sexes, dated):
    lines = []
    for number, (name, sex) in enumerate(zip(names, sexes, strict=True)):
        for n, word in enumerate(["early", "middle", "late"], 1):
            path = layout.format(o=occasion.format(age=12 + 6 * n, n=n, word=word).replace(" ", "_"), c=name)
            day = date(2018, 2 + number, 3) + timedelta(days=round(30.4375 * (12 + 6 * n)))
            lines.append(f"L/{path} {sex} {(12 + 6 * n) // 12};{6 * n % 12:02} {day if dated else ''}")
    ids = children(",".join(lines)).split()
    assert [len(set(ids[first : first + 3])) for first in range(0, 12, 3)] == [1] * 4
    assert "?" not in ids


@pytest.mark.parametrize(
    ("lines", "named", "ids"),
    [
        ("L/anna/1, L/anna/2, L/ben/1", {"L/anna/1": "A"}, "A A ben"),
        ("Brown/Adam/1, Brown/Adam/2", {"Brown/Adam/1": "A"}, "A A"),
        ("L/twins/1 m, L/twins/2 f, L/twins/3 f", {"L/twins/1": "A", "L/twins/2": "B"}, "A B B"),
        ("L/twins/1 f, L/twins/2 f, L/twins/3 f", {"L/twins/1": "A", "L/twins/2": "B"}, "A B ?"),
    ],
)
def test_a_name_for_some_of_a_childs_recordings_holds_for_the_rest(lines, named, ids):
    assert children(lines, named) == ids


@pytest.mark.parametrize(
    ("path", "codes", "ids"),
    [
        ("Garvey/amyann", ["CHI", "ANN"], ["Garvey/amy", "Garvey/ann"]),
        ("MacWhinney/010411", ["MAR"], ["MacWhinney/mar"]),
        ("Lab/kid/day", ["CHN", "CHF"], ["Lab/kid", "Lab/kid"]),
        ("Lab/anna/1", ["ANN"], ["Lab/anna"]),
        ("Lab/twins/1", ["CHI", "CH2"], ["Lab/twins", "Lab/twins/ch2"]),
    ],
)
def test_speaker_codes_are_one_child_or_several(path, codes, ids):
    found = identify([Sighting(place_of(path), {code: Speaker("Target_Child") for code in codes})], {})
    assert list(found.identities[path].ids.values()) == ids


def test_the_rules_agree_with_real_ages_and_sexes(shared):
    with (shared / "chat/paths.tsv").open() as file:
        rows = {place_of(row["path"][:-4]): row for row in csv.DictReader(file, delimiter="\t")}
    assert all(known_corpus(place.corpus).child.match(place.path.lower().partition("/")[2]) for place in rows)
    sexes, ages, found = defaultdict(Counter), defaultdict(list), identify((Sighting(place, {}) for place in rows), {})
    ids = {name: identity.related for name, identity in found.identities.items()}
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
