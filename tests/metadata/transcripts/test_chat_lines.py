import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.metadata.transcripts.chat_lines import speech_of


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
