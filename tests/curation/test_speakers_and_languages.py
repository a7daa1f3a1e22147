import shutil

import pytest

import childes_aligned as api
from childes_aligned.cli.main import main
from childes_aligned.curation.hub.card import fill_card
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.emissions import EmissionFormat
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.ensemble import Ensemble
from childes_aligned.curation.release.tasks import plan_tasks
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.languages import language_code, language_named
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.selection import Selection
from tests import transcript_files as files
from tests.making import babble, chat, encode, put, rough_streams, true_lines

BILINGUAL = [
    ("CHI", "tengo 3 años .", 1000, 2000),
    ("CHI", "[- eng] I am 3 .", 2100, 3000),
    ("CHI", "quiero milk@s .", 6000, 7000),
    ("MOT", "[- eng] good .", 9000, 9800),
]


def values(release, *columns, config="general"):
    return [tuple(row[name] for name in columns) for row in release.clips.to_pylist() if row["config"] == config]


def test_adults_clips_have_their_childs_age_and_split_and_the_choice_is_inherited(made):
    before = api.Release(made / "release").clips.to_pylist()
    api.import_release(made / "transcripts", made / "release", speakers="all")
    release = api.import_release(made / "transcripts", made / "release")
    family = ("recording_id", "child_id", "child_age", "split")
    assert set(values(release, *family)) == {tuple(row[name] for name in family) for row in before}
    assert set(values(release, "speaker", "role", "language")) == {
        ("CHI", "Target_Child", "eng"),
        ("MOT", "Mother", "eng"),
    }
    assert "| general | Mother | 18 |" in fill_card(release, "a/b", "v1", {}, False, [])
    assert "Roles in general: 30 Target_Child, 18 Mother" in api.summary(release)


def test_loading_chooses_by_speaker_language_and_child(made):
    release = api.import_release(made / "transcripts", made / "all", speakers=["mother", "CHI"])
    options = {"media_root": made / "media", "split": "all", "streaming": True}
    rows = list(api.load_dataset(release, speakers="mother", languages="en", children=["toy/kid2"], **options))
    assert [(row["role"], row["child_id"]) for row in rows] == [("Mother", "Toy/kid2")] * 3
    with pytest.raises(UsageError, match=r"No speaker Father\. There are: CHI, MOT, Mother, Target_Child"):
        api.load_dataset(release, speakers="Father", **options)


def test_a_recording_with_no_child_gives_clips_when_its_speaker_is_chosen(tmp_path):
    put(tmp_path / "in/Lab/ann/a.cha", chat(("PAR", "hello .", 0, 900), people="PAR Participant"))
    (row,) = api.import_release(tmp_path / "in", tmp_path / "none").left_out.to_pylist()
    assert (row["reason"], row["detail"]) == ("no target child", "--speakers can choose among PAR (Participant)")
    release = api.import_release(tmp_path / "in", tmp_path / "out", speakers="PAR")
    assert values(release, "role", "child_age", "split") == [("Participant", None, "train")]


def test_the_summary_says_when_a_file_with_no_labels_is_taken_for_the_childs(tmp_path):
    release = api.import_release(put(tmp_path / "a.srt", "1\n0:00:01,000 --> 0:00:02,000\nhello\n"), tmp_path / "out")
    assert "1 transcript(s) name no speaker" in api.summary(release)


def test_a_tables_adults_stay_with_the_child_that_their_rows_name(tmp_path):
    rows = [f"Lab/{visit},MOT,{child},fr,0.5,1.5,oui" for visit, child in zip("abcd", "xyzx", strict=True)]
    table = put(tmp_path / "t.csv", "\n".join(["file,speaker,child_id,language,start_s,end_s,text", *rows]))
    release = api.import_release(table, tmp_path / "out", speakers="Mother", languages="French")
    assert values(release, "child_id", "role", "language") == [(child, "Mother", "fra") for child in "xyzx"]


@pytest.mark.parametrize(
    ("languages", "clips"),
    [
        (None, [("eng", "i am three")]),
        ("es", [("spa", "tengo tres años")]),
        ("all", [("spa", "tengo tres años"), ("eng", "i am three"), ("spa", "quiero milk")]),
    ],
)
def test_a_bilingual_files_lines_go_by_their_own_language(tmp_path, languages, clips):
    put(tmp_path / "in/a.cha", chat(*BILINGUAL, language="spa").replace("@Languages:\tspa", "@Languages:\tspa, eng"))
    release = api.import_release(tmp_path / "in", tmp_path / "out", languages=languages, configs=["asr"])
    assert values(release, "language", "text", config="asr") == clips


def test_languages_are_named_as_people_name_them():
    assert [
        language_code(name) for name in ("fre", "pt-BR", "German", "ja", "Japanese", "yue")
    ] == "fra por deu jpn jpn yue".split()
    with pytest.raises(UsageError, match="'spanglish' is no language"):
        Selection.of(None, "spanglish")


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fra", "E\u0301te\u0301, 21", "été vingt et un"),
        ("hin", "मुझे पानी", "मुझे पानी"),
        ("zho", "我要iPad 2", "我 要 ipad 2"),
        ("bul", "Имам 12", "имам 1 2"),
        ("pol", "2024", "dwa zero dwa cztery"),
    ],
)
def test_words_are_compared_whole_in_any_script(language, text, words):
    assert " ".join(Spelling(language_named(language)).words(text)) == words


def test_an_english_model_spells_other_letters_by_their_nearest_own():
    format = EmissionFormat(("", " ", *"abcdefghijklmnopqrstuvwxyz"), 20)
    assert "".join(format.tokens[number] for number in format.spell("été мама")) == "ete mama"


def test_word_times_are_those_of_the_transcripts_own_words():
    timed = [Word(text, 100 * n, 100 * n + 90) for n, text in enumerate("这个ok")]
    speech = speech_of("这个 OK .", "zho")
    assert Spelling(language_named("zho")).as_spoken(speech, timed[:3]) == (("这个", 0, 190), ("ok", 200, 290))


@pytest.fixture
def lab(tmp_path):
    for language in ("eng", "fra", "jpn"):
        put(
            tmp_path / f"lab/{language}.cha",
            chat(("CHI", "mama ."), language=language).replace("\tx,", f"\t{language},"),
        )
        encode(tmp_path / f"lab/{language}.wav", babble(1))
    return tmp_path / "lab"


def test_each_recording_is_heard_by_default_models_that_know_its_language(lab):
    tasks = plan_tasks(lab, lab, Selection.of(None, "eng,fra"), None).tasks

    def heard(method):
        return [[(m.name, m.language.code) for m in Ensemble.of(method, None, []).for_task(task)] for task in tasks]

    assert heard("joint") == [[("parakeet-ctc", "eng")], [("parakeet", "eng")]]
    assert heard("beacon")[1] == [("parakeet", "eng"), ("canary", "fra"), ("whisper", "fra")]


@pytest.mark.parametrize(("languages", "models"), [("all", None), ("fra", "parakeet-ctc")])
def test_a_language_that_no_model_knows_is_refused_before_any_work(lab, tmp_path, languages, models):
    with pytest.raises(UsageError, match=r"does not know (Japanese|French).*--models whisper"):
        api.curate(lab, lab, tmp_path / "out", languages=languages, models=models)
    assert not (tmp_path / "out").exists()


def test_a_stream_heard_in_one_language_is_not_used_for_another(tmp_path):
    store = StreamStore(tmp_path)
    french = Model.named("whisper").hearing(language_named("fra"))
    path = store.put(french, "a", "audio", [], None)
    assert (store.find(french, "a", lambda: "audio"), store.find(Model.named("whisper"), "a", lambda: "audio")) == (
        path,
        None,
    )


def test_any_script_is_curated_from_brought_streams(sample):
    """The sample's words, letter for letter in Georgian, which no built-in model knows."""
    georgian = str.maketrans("abcdefghijklmnopqrstuvwxyz", "აბცდეფგჰიჯკლმნოპქრსტუვწხყზ")
    name = true_lines()[0]["recording_id"]
    lines = [row for row in true_lines() if row["recording_id"] == name and speech_of(row["text"]).words]
    text = "".join(f"{row['speaker']}: {' '.join(speech_of(row['text']).words).translate(georgian)}\n" for row in lines)
    put(sample / "lab/a.txt", text)
    shutil.copy(sample / f"media/{name}.mp3", sample / "lab/a.mp3")
    heard = [
        line.split()
        for line in (rough_streams(sample / "english", ["one"]) / f"one/{name}.ctm").read_text().splitlines()
    ]
    words = [
        Word(w.translate(georgian), round(1000 * float(a)), round(1000 * (float(a) + float(b))))
        for _, _, a, b, w in heard
    ]
    put(sample / "streams/mine/a.ctm", ctm_text("a", words))
    options = ["--languages", "ka", "--streams", sample / "streams", "--out", sample / "out"]
    assert main(list(map(str, ["curate", sample / "lab/a.txt", *options]))) == 0
    release = api.Release(sample / "out")
    found = zip(release.utterances.to_pylist(), lines, strict=True)
    assert sum(abs((row["start_ms"] or -999) - true["start_ms"]) < 250 for row, true in found) >= len(lines) - 2
    assert set(values(release, "language")) == {("kat",)}


def test_one_conversation_gives_the_same_clips_in_every_format_beside_its_media(tmp_path):
    media = encode(tmp_path / "visit.wav", babble(18))
    releases = []
    for write in files.TIMED_WRITERS:
        folder = write(tmp_path / write.__name__ / "visit").parent
        shutil.copy(media, folder)
        releases.append(
            api.import_release(folder, folder / "out", media_root=folder, speakers="all", configs=["general", "asr"])
        )
    columns = ("clip_id", "text", "role", "child_id")
    assert len({(*values(release, *columns), *values(release, *columns, config="asr")) for release in releases}) == 1
    assert len(releases[0].clips) == 11
