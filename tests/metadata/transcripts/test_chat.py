import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Speech
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from tests.making import chat, put

CLEAN = chat(("MOT", "what’s that café ?", 0, 900), ("CHI", "a &-um doggie .", 1000, 2000), ("CHI", "0 ."))


def read(tmp_path, text):
    return read_chat(Source.of(put(tmp_path / "Toy/Kid/a.cha", text), "Toy/Kid/a.cha"))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-32", "cp1252")),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        *(CLEAN.replace("eng", language) for language in ("en", "EN", "en-US", "English")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(":\t", ": "),
        CLEAN.replace("*CHI:\t0", "%mor:\tn|wrong n|number v|of|words .\n@Comment:\tlater\n*CHI:\t0"),
        CLEAN.replace("&-um doggie . \x151000_2000", "\x151000_1300\x15\n\t&-um doggie . \x151300_2000"),
        CLEAN.replace("@Languages", "@languages").replace("*MOT", "*mot"),
    ],
)
def test_a_transcript_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)


def test_lines_keep_their_raw_text_and_the_child_its_header(tmp_path):
    transcript = read(tmp_path, CLEAN)
    assert transcript.utterances[1] == ("CHI", "a &-um doggie .", Speech(("a", "um", "doggie"), True), (1000, 2000))
    assert [(code, s.age, s.sex, s.group) for code, s in transcript.children.items()] == [
        ("CHI", "3;00", "female", "TD")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<html>Log in</html>", "not a CHAT transcript"),
        (CLEAN.replace("@End", "@Media:\tother, audio"), "several recordings"),
        (CLEAN.replace("*MOT:", "*MOT"), "line 8"),
        (CLEAN.replace("doggie", "dog " * 10_000), "over the limit"),
    ],
    ids=["html", "two media", "no colon", "long line"],
)
def test_what_cannot_be_read_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"a\.cha.*{cause}"):
        read(tmp_path, text)


@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text("@*%:|;,\t\n\x15_-09aI\0", max_size=6)),
        max_size=4,
    )
)
def test_a_mangled_transcript_is_read_or_clearly_refused(tmp_path_factory, edits):
    text = CLEAN
    for at, removed, added in edits:
        text = text[:at] + added + text[at + removed :]
    try:
        transcript = read(tmp_path_factory.getbasetemp(), text)
    except InputError as error:
        assert "a.cha" in str(error)
    else:
        assert len(transcript.utterances) == ("\n" + text).count("\n*")
