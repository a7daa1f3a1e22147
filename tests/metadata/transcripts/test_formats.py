import contextlib
import zipfile
from datetime import time, timedelta

import openpyxl
import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from childes_aligned import ChildesAlignedWarning
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.formats import find_transcripts_or_tables, is_table, read_transcripts
from childes_aligned.metadata.transcripts.prose import as_chat
from childes_aligned.metadata.transcripts.selection import Selection
from tests import transcript_files as files
from tests.making import put
from tests.transcript_files import LINES, WRITERS


def read(path, speakers=None, languages=None):
    (transcript,) = read_transcripts(Source.of(path), Selection.of(speakers, languages))
    return transcript


def said(transcript):
    return [(line.speaker, line.text) for line in transcript.utterances]


@pytest.mark.parametrize("write", WRITERS)
def test_one_conversation_gives_the_same_lines_in_every_format(tmp_path, write):
    transcript = read(write(tmp_path / "visit"))
    wanted = read(files.write_chat(tmp_path / "chat" / "visit"))
    has_times = write is not files.write_text
    assert transcript.utterances == tuple(
        line if has_times else line._replace(bullet=None) for line in wanted.utterances
    )
    assert {code: person.role for code, person in transcript.speakers.items()} == {
        "CHI": "Target_Child",
        "MOT": "Mother",
    }
    assert (transcript.recording_id, transcript.languages) == ("visit", ("eng",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("write", WRITERS[1:-1])
def test_a_file_from_windows_in_a_zip_reads_the_same(tmp_path, write, encoding):
    path = write(tmp_path / "visit")
    with zipfile.ZipFile(tmp_path / "lab.zip", "w") as archive:
        archive.writestr(path.name.upper(), path.read_text().replace("\n", "\r\n").encode(encoding))
    (source,) = find_transcripts_or_tables(tmp_path / "lab.zip")
    assert read_transcripts(source, Selection())[0].utterances == read(path).utterances


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrids_labels_may_look_like_its_own_structure(tmp_path, form):
    path = files.write_textgrid(tmp_path / "visit", [("CHI", 'item [/] "item"\n\nxmin = -3', 0, 900)], form)
    assert said(read(path)) == [("CHI", 'item [/] "item" xmin = -3')]


def test_a_short_textgrid_with_labelled_pauses_and_exponents_reads_the_same(tmp_path):
    short = files.write_textgrid(tmp_path / "short", form="short_textgrid")
    long = files.write_textgrid(tmp_path / "long")
    put(long, long.read_text().replace('text = ""', 'text = "sil"').replace("xmax = 0.5 ", "xmax = 5e-01 "))
    assert read(short).utterances == read(long).utterances
    assert len(read(short).utterances) == len(LINES)


@pytest.mark.parametrize("write", [files.write_eaf, files.write_textgrid, files.write_workbook])
@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.95])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, write, share):
    path = write(tmp_path / "visit")
    put(path, path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=path.name):
        read(path)


@pytest.mark.parametrize("write", [files.write_srt, files.write_vtt])
def test_a_cue_with_damaged_times_is_not_passed_over(tmp_path, write):
    path = write(tmp_path / "visit")
    with pytest.raises(InputError, match="damaged"):
        read(put(path, path.read_text().replace("00:00:06", "00:0o:06")))


@pytest.mark.parametrize("write", WRITERS[1:])
def test_damage_anywhere_gives_lines_or_an_input_error(tmp_path, write):
    path = write(tmp_path / "visit")
    whole = path.read_bytes()

    @settings(max_examples=40)
    @given(st.integers(0, len(whole)), st.integers(0, 60), st.sampled_from([b"", b"\n", b'"', b"-", b"9" * 30, b"\0"]))
    def damage(at, length, filling):
        put(path, whole[:at] + filling + whole[at + length :])
        with contextlib.suppress(InputError):
            for transcript in read_transcripts(Source.of(path), Selection.of("all", None)):
                assert all(line.speaker in transcript.speakers for line in transcript.utterances)

    damage()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('ANNOTATION_REF="a2"', 'ANNOTATION_REF="a3"', "does not lead"),
        ('TIME_SLOT_REF1="ts2"', 'TIME_SLOT_REF1="gone"', "time slot"),
        ("<TIME_ORDER>", "<TIME_ORDER>" + "<a>" * 5000 + "</a>" * 5000, "nested"),
        ("<ANNOTATION_DOCUMENT", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT', "DOCTYPE"),
    ],
    ids=["loop", "slot", "depth", "doctype"],
)
def test_an_elan_file_that_makes_no_sense_is_refused(tmp_path, old, new, cause):
    path = files.write_eaf(tmp_path / "visit")
    with pytest.raises(InputError, match=cause):
        read(put(path, path.read_text().replace(old, new, 1)))


def test_text_in_an_old_encoding_of_another_script_is_refused(tmp_path):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(put(tmp_path / "visit.txt", "CHI: мама мыла раму и пошла гулять".encode("cp1251")))


def test_a_workbooks_sheets_are_read_together_and_none_is_passed_over_in_silence(tmp_path):
    book = openpyxl.Workbook()
    for name, rows in (
        ("one", [["a", "CHI", "hi", timedelta(seconds=61.5), time(0, 1, 3)]]),
        ("two", [["b", "CHI", "no", "soon"]]),
    ):
        sheet = book.create_sheet(name)
        for row in (["file", "speaker", "text", "start", "end"], *rows):
            sheet.append(row)
    book.create_sheet("key").append(["CHI is the child"])
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(ChildesAlignedWarning) as notes:
        found = read_transcripts(Source.of(tmp_path / "t.xlsx"), Selection())
    assert [(own.recording_id, own.utterances[0].bullet) for own in found] == [("a", (61500, 63000)), ("b", None)]
    assert "'key' has other headings" in str(notes[0].message) and "cannot be read" in str(notes[1].message)


def test_a_table_beside_its_media_needs_no_column_for_the_recording(tmp_path):
    table = put(tmp_path / "visit.csv", "Speaker,Text\nMum,hi\nChild,no\n")
    with pytest.raises(InputError, match="no column for recording_id"):
        read(table)
    put(tmp_path / "visit.WAV", b"")
    assert (read(table).recording_id, said(read(table))) == ("visit", [("MUM", "hi"), ("CHI", "no")])


def test_elans_linked_file_offset_and_tier_languages_count(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///C:/My%20Data/tape%201.wav", mimetype="audio/x-wav", time_origin=1000)
    for name, language, start in (("CHI", "es", 0), ("FA1", "eng", 2000)):
        eaf.add_language(language)
        eaf.add_tier(name, language=language)
        eaf.add_annotation(name, start, start + 900, "3")
    transcript = read(files.write_eaf(tmp_path / "visit", eaf=eaf))
    assert transcript.place.media == "tape 1"
    lines = [(transcript.language_of(line), line.speech.words, line.bullet) for line in transcript.utterances]
    assert lines == [("spa", ("tres",), (1000, 1900)), ("eng", ("three",), (3000, 3900))]
    assert transcript.speakers["FA1"].role == "Adult"


def test_tiers_that_may_or_may_not_be_speech_are_listed_until_the_user_names_some(tmp_path):
    path = files.write_textgrid(tmp_path / "visit", [*LINES, ("Handlung", "geht weg", 100, 900)])
    for speakers in (None, "all"):
        with pytest.raises(InputError, match=r"--speakers 'MOT,CHI'.*Handlung \(1 like 'geht weg'\)"):
            read(path, speakers)
    assert said(read(path, "CHI")) == said(read(path, "Mother")) == [line[:2] for line in LINES]
    assert ("HANDLUNG", "geht weg") in said(read(path, "all,handlung"))


@pytest.mark.parametrize("name", ["utterance type", "CHI transcription", "English"])
def test_a_tier_that_only_looks_like_speech_is_not_taken_for_it(tmp_path, name):
    path = files.write_textgrid(tmp_path / "visit", [*LINES, (name, "a question", 2000, 3250)])
    with pytest.raises(InputError, match="unclear which tiers"):
        read(path)
    assert len(read(path, "CHI,MOT").utterances) == len(LINES)


@pytest.mark.parametrize(("label", "is_speech"), [("1", False), ("sounding", False), ("xxx", True), ("0.", True)])
def test_a_speakers_tier_that_only_marks_times_has_no_lines(tmp_path, label, is_speech):
    path = files.write_textgrid(
        tmp_path / "visit", [*LINES, *(("FA1", label, 100 * n, 100 * n + 50) for n in range(8))]
    )
    assert ("FA1" in read(path).speakers) is is_speech


def test_a_dependent_tier_is_speech_if_it_is_named_and_a_name_can_give_a_role(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linguistic_type("below", "Symbolic_Association", timealignable=False)
    for name, start in (("Emma", 1000), ("Joan", 0)):
        eaf.add_tier(f"ref@{name}", part=name)
        eaf.add_annotation(f"ref@{name}", start, start + 900, "visit.001")
        for kind, text in (("tx", f"I am {name}"), ("ft", "je suis")):
            eaf.add_tier(f"{kind}@{name}", "below", parent=f"ref@{name}", part=name)
            eaf.add_ref_annotation(f"{kind}@{name}", f"ref@{name}", start + 1, text)
    path = files.write_eaf(tmp_path / "visit", eaf=eaf)
    with pytest.raises(InputError, match=r"tx@Emma \(dependent"):
        read(path)
    transcript = read(path, "tx@*,Emma=Target_Child")
    assert said(transcript) == [("JOAN", "I am Joan"), ("EMMA", "I am Emma")]
    assert (transcript.utterances[1].bullet, list(transcript.children)) == ((1000, 1900), ["EMMA"])


def test_speakers_who_share_a_cue_get_no_times_and_a_wrapped_cue_is_one_line(tmp_path):
    cues = (
        "1\n0:00:01,000 --> 0:00:02,000\n- Mum: come\nhere\n- Child: no\n\n2\n0:00:03,000 --> 0:00:04,000\nI said\nno\n"
    )
    transcript = read(put(tmp_path / "visit.de.srt", cues))
    lines = [(line.speaker, line.text, line.bullet) for line in transcript.utterances]
    assert lines == [("MUM", "come here", None), ("CHI", "no", None), ("CHI", "I said no", (3000, 4000))]
    assert (transcript.place.media, transcript.languages) == ("visit", ("deu",))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("hello there\n\nshe said: go\n", [("SPEAKER", "hello there"), ("SPEAKER", "she said: go")]),
        (
            "[00:01] Speaker 1: hi\nat 3:30\nCHILD\tbye\n",
            [("SPEAKER 1", "hi"), ("SPEAKER 1", "at 3:30"), ("CHI", "bye")],
        ),
        ("Mum:\nlook\nCHI (00:03): no\n", [("MUM", "look"), ("CHI", "no")]),
        ("Mr. Fox ran far. " * 13, [("SPEAKER", "Mr. Fox ran far.")] * 13),
    ],
)
def test_plain_text_with_or_without_prefixes(tmp_path, text, lines):
    assert said(read(put(tmp_path / "visit.txt", text), "all")) == lines


def test_an_unknown_speaker_is_the_child_only_if_the_child_is_asked_for_and_no_one_else_can_be(tmp_path):
    alone = put(tmp_path / "a.txt", "Mother: hi\nEmma: hi\n")
    assert [read(alone, speakers).speakers["EMMA"].role for speakers in (None, "all")] == [
        "Target_Child",
        "Participant",
    ]
    with pytest.raises(InputError, match="which of EMMA, JOAN is the child"):
        read(put(tmp_path / "b.txt", "Joan: hi\nEmma: hi\n"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Oh, (laughs) that's [coughing] mine!", "oh that's mine"),
        ("I want [inaudible 00:03] now", "i want xxx now"),
        ("<b>it</b> is&nbsp;5 ℃ 👨\u200d💻", "it is five xxx"),
        ("<unk> dog ??? (maybe cat)", "xxx dog xxx xxx"),
        ("((picks up the cup)) {NS} here (pause) [door slams]", "here"),
        ("(be)cause <the dog> [/] the dog (.) runnin(g) [x 2]", "cause the dog the dog runnin runnin"),
    ],
)
def test_remarks_are_not_words_and_unclear_speech_is_not_passed_over(text, words):
    assert " ".join(speech_of(as_chat(text)).words) == words


def test_a_folder_gives_one_transcript_for_each_recording_and_no_readme(tmp_path):
    for write, name in (
        (files.write_eaf, "a"),
        (files.write_srt, "a"),
        (files.write_text, "b"),
        (files.write_text, "c"),
    ):
        write(tmp_path / name)
    put(tmp_path / "README.txt", "About: this study")
    with pytest.warns(ChildesAlignedWarning, match=r"a\.srt"):
        found = find_transcripts_or_tables(tmp_path, media=[tmp_path / "b.wav"])
    assert [source.name for source in found] == ["a.eaf", "b.txt"]
    assert not is_table(Source.of(put(tmp_path / "t.txt", "Stop, stop!\nstart, stop\n")))
    assert is_table(Source.of(put(tmp_path / "t.txt", "file\ttext\nx\thi\n")))
