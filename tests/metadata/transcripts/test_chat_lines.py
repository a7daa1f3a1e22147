import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.metadata.records import Place, Transcript, Utterance
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.formats import find_transcripts, read_transcript
from childes_aligned.metadata.transcripts.selection import Selection


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("he goed [: went] [*] home.", "he goed home"),
        ("<I want> [/] I want &-um (be)cause &+fr &~gaga !", "i want i want um cause fr gaga"),
        ("mhm .", "mhm"),
        ("ice+cream for Mickey_Mouse „ no:: ?", "ice cream for mickey mouse no"),
        ("+< so &*MOT:yeah &{l=laughs we did &}l=laughs &=0a 0is (.) it +...", "so we did it"),
        ("no [x 3] mama@f b@l abc@k .", "no no no mama b a b c"),
        ("↫b-b↫boy ⌈ca^fé⌉ (1.5) [=! crying] . [+ I]", "b b boy café"),
        ("xxx doggie .", "xxx doggie"),
        ("<yyy> [>] .", "xxx"),
        ("0 [=! laughs] .", ""),
        ("I have $5 and £1 .", "i have five dollars and one pound"),
        ("at 3:30 on the 21st, all 2 of us .", "at three thirty on the twenty first all two of us"),
        ("in 1999 or 3:00 or 1/2 or 2.5 or 007 & so .", "in xxx or xxx or xxx or xxx or xxx xxx so"),
        ("doggie [: dog] [x 2] .", "doggie doggie"),
        ("<no [x2] way> [?] [x 2] [*] .", "no no way no no way"),
        ("la [x 9000] .", "la xxx"),
        ("Jwww [% brother] did it .", "xxx did it"),
        ("Auntie_Lwww's MrsCwww Firstname Bobby_Lastname CHI's Xxx .", "auntie xxx xxx xxx bobby xxx xxx xxx"),
        ("awww my nickname is R2D2 .", "awww my nickname is r2d2"),
        ("lɛɾɪ@u [: later] &~jʌwʌ ΫyawnΫ .", "xxx xxx yawn"),
    ],
)
def test_verbatim_text_is_what_was_said(line, said):
    assert " ".join(speech_of(line).words) == said


@given(st.text("abx &=-+*<>[]()@:_.0/\x15{}⌈↫", max_size=40))
def test_no_code_survives_in_verbatim_text(line):
    assert all(word and word.replace("'", "").isalnum() for word in speech_of(line).words)


@pytest.mark.parametrize(
    ("line", "marks"),
    [
        ("hi .", {"is_vocal"}),
        ("0 [% nods] .", set()),
        ("0 [=! laughs] .", {"is_vocal"}),
        ("&=cries .", {"is_vocal"}),
        ("[- spa] hola .", {"is_vocal", "language"}),
        ("+< no .", {"is_vocal", "overlaps_previous"}),
        ("<no way> [<1] but [>] .", {"is_vocal", "overlaps_previous", "overlaps_next"}),
        ("⌈so⌉ .", {"is_vocal", "overlaps_next"}),
        ("so &*MOT:yeah we did .", {"is_vocal", "has_interjection"}),
    ],
)
def test_the_transcribers_marks_are_read_with_the_words(line, marks):
    assert {name for name, value in speech_of(line)._asdict().items() if value} - {"words"} == marks


@pytest.mark.parametrize(
    ("line", "is_english"),
    [
        ("quiero@s más@s leche@s .", False),
        ("I want leche@s:spa$n .", False),
        ("mixed@s:eng+spa .", False),
        ("[- es] dame agua .", False),
        ("[- en] big truck@s:eng .", True),
        ("lalala@si milk [: leche@s] .", True),
    ],
)
def test_a_line_is_english_only_if_all_its_words_are(line, is_english):
    transcript = Transcript(Place("a", "a", "a"), ("eng", "spa"), {}, (Utterance("CHI", line, speech_of(line)),))
    assert Selection().has_language_of_line(transcript, transcript.utterances[0]) is is_english


def test_no_mask_or_code_is_in_any_real_asr_label(shared):
    words = set()
    for source in find_transcripts(shared / "chat/childes"):
        transcript = read_transcript(source)
        for line in transcript.utterances:
            if Selection().has_language_of_line(transcript, line) and "xxx" not in line.speech.words:
                words.update(line.speech.words)
    assert len(words) > 5000
    assert {word for word in words if re.search(r"[^a-z']|www|xx|yy$|(first|last)name", word)} <= {"awww", "ewww"}


@pytest.mark.parametrize(
    ("language", "line", "said"),
    [
        ("fra", "&-euh l'e\u0301te\u0301 j'ai 17 ans .", "euh l'été j'ai dix sept ans"),
        ("fra", "j'ai 21 billes .", "j'ai xxx billes"),
        ("spa", "¿Tienes 3 años? «Sí»", "tienes tres años sí"),
        ("eng", "[- deu] ich bin 5 .", "ich bin fünf"),
        ("rus", "Мне 5 лет .", "мне xxx лет"),
        ("ell", "το προϋπάρχει .", "το προϋπάρχει"),
        ("tur", "IŞIK İyi .", "ışık iyi"),
        ("cat", "col·legi .", "col·legi"),
        ("hin", "मुझे पानी चाहिए ।", "मुझे पानी चाहिए"),
        ("zho", "我 要，这个。", "我 要 这个"),
        ("aka", "ɛyɛ .", "ɛyɛ"),
        ("eng", "ɛyɛ .", "xxx"),
    ],
)
def test_what_was_said_goes_by_the_language(language, line, said):
    assert " ".join(speech_of(line, language).words) == said
