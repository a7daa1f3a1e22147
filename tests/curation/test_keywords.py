import pytest

from childes_aligned import curate, keywords, load_dataset
from tests.making import chat, put, rough_streams


@pytest.fixture
def french(tmp_path):
    lines = ["Mama@f !", "<mama> [/] ma:ma .", "mama's baba [: papa] [% mama] .", "un BÉBÉ là .", "au revoir , papa ."]
    timed = [("CHI", text, 3000 * n, 3000 * n + 800 * (1 + n // 3)) for n, text in enumerate(lines)]
    put(
        tmp_path / "t/phon/French/Lyon/Ana/020000.cha",
        chat(*timed, ("MOT", "mama .", 20_000, 21_000), ("CHI", "papa ."), language="fra", corpus="Lyon"),
    )
    return tmp_path / "t"


def test_words_and_phrases_are_found_through_markup_case_and_accents(french, tmp_path):
    release = keywords(french, ["mama", "papa", "bebe", "au revoir"], tmp_path / "r")
    clips = release.clips.select(["label", "start_ms", "word_check"]).to_pylist()
    assert [tuple(clip.values())[:2] for clip in clips] == [
        ("mama", 0),
        ("mama", 3000),
        ("bebe", 9000),
        ("papa", 12_000),
        ("au revoir", 12_000),
    ]
    assert {clip["word_check"] for clip in clips} == {"utterance"}
    assert [(row["reason"], row["detail"]) for row in release.left_out.to_pylist()] == [("no bullet", "papa")]


def test_the_last_second_is_unchecked_unless_it_is_the_whole_line(french, tmp_path):
    clips = keywords(french, ["mama", "bébé"], tmp_path / "r", window="last-second").clips.to_pylist()
    assert [(c["start_ms"], c["end_ms"], c["word_check"]) for c in clips[1:]] == [
        (3000, 3800, "utterance"),
        (9600, 10_600, "unchecked"),
    ]


def test_word_windows_come_from_a_curated_release_and_load_at_8_khz(sample):
    timed = curate(
        sample / "transcripts",
        sample / "media",
        sample / "timed",
        streams=rough_streams(sample / "s"),
        configs=["general"],
    )
    keywords(sample / "transcripts", ["mama"], sample / "r", media_root=sample / "media", times=sample / "timed")
    rows = load_dataset(sample / "r", media_root=sample / "media", split="all", sampling_rate=8000)
    said = {r["recording_id"]: w for r in timed.utterances.to_pylist() for w in r["words"] or () if w["text"] == "mama"}
    assert [(row["label"], row["word_check"], len(row["audio"]["array"])) for row in rows] == [
        ("mama", "word_times", 8000)
    ] * 2
    assert all(
        row["start_ms"] + row["end_ms"] == said[row["recording_id"]]["start_ms"] + said[row["recording_id"]]["end_ms"]
        for row in rows
    )
