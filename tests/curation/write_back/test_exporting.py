import re
from itertools import pairwise

import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

import childes_aligned as api
from childes_aligned import ChildesAlignedWarning
from childes_aligned.cli.main import main
from childes_aligned.curation.write_back.chat import write_chat
from childes_aligned.curation.write_back.chat_bullets import valid_bullets
from childes_aligned.curation.write_back.exporting import WRITERS
from childes_aligned.curation.write_back.layout import Item, lay_out
from childes_aligned.curation.write_back.protocol import TimedTranscript
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.formats import find_transcripts, format_of, read_transcript
from childes_aligned.metadata.transcripts.selection import Selection
from tests import transcript_files as files
from tests.making import chat, put, tree
from tests.transcript_files import LINES

BEN = "childes/Eng-NA/Synthetic/Ben/040600"
EVERYONE = Selection.of("all", None)
MOVED = [Span(start + 137, end + 50) for _, _, start, end in LINES]
SPANS = st.none() | st.builds(
    lambda start, length: Span(start, start + length), st.integers(0, 9000), st.integers(1, 3000)
)


def timed(path, spans, words=True, selection=EVERYONE):
    """The transcript with these times, and its words spread evenly over them."""
    source = Source.of(path)
    transcript = read_transcript(source, selection)
    timings = []
    for line, span in zip(transcript.utterances, spans, strict=True):
        said = line.speech.words if span and words else ()
        edges = [span.start_ms + span.duration_ms * n // len(said) for n in range(len(said) + 1)] if said else []
        spread = tuple(map(Word, said, edges, edges[1:]))
        timings.append(
            Timing(span, LineStatus.RECOVERED, words=spread) if span else Timing.unresolved(Reason.NOT_FOUND)
        )
    return TimedTranscript(source.recording_id, transcript, timings, source, format_of(source), selection, 20_000)


def written(path, format, spans, **options):
    writer = WRITERS[format]
    return put(path.parent / "out" / (path.stem + writer.suffix), writer.write(timed(path, spans, **options)).content)


def lines_of(path, selection=EVERYONE):
    return [(line.speaker, line.text, line.bullet) for line in read_transcript(Source.of(path), selection).utterances]


def chat_errors(text):
    """TalkBank's own validator if batchalign is installed, and otherwise its rules on times and headers."""
    try:
        from batchalign.chat import CHATFile
    except ImportError:
        bullets = [(code, int(a), int(b)) for code, a, b in re.findall(r"(?m)^\*(\w+):.*\x15(\d+)_(\d+)\x15", text)]
        speakers = {code: [own for own in bullets if own[0] == code] for code, _, _ in bullets}
        rules = {
            "E362": all(a < b for _, a, b in bullets) and all(x[1] <= y[1] for x, y in pairwise(bullets)),
            "E704": all(x[2] - y[1] <= 500 for own in speakers.values() for x, y in pairwise(own)),
            "E547": not re.search(r"(?ms)^@Media.*^@(Birth|Birthplace|L1) of", text),
            "E552": bool(bullets) != bool(re.search("(?m)^@Media.*unlinked", text)),
            "E220": not re.search(r"(?m)^\*\w+:\t[^\x15\n]*[1-9]", text),
        }
        return [code for code, holds in rules.items() if not holds]
    try:
        CHATFile.parse(text)
    except Exception as error:
        return re.findall(r"E\d{3}", str(error))
    return []


@pytest.mark.parametrize("format", ["chat", "textgrid", "eaf"])
@pytest.mark.parametrize("write", files.WRITERS[:-1])
def test_any_format_is_written_in_any_other_with_its_lines_and_the_new_times(tmp_path, write, format):
    spans = [*MOVED[:2], None, *MOVED[3:]]
    path = written(write(tmp_path / "visit"), format, spans)
    assert lines_of(path) == [(speaker, text, span) for (speaker, text, *_), span in zip(LINES, spans, strict=True)]
    assert format != "chat" or not chat_errors(path.read_text())
    again = written(path, format, spans)
    assert lines_of(again) == lines_of(path)
    assert again.read_text().count("words") == path.read_text().count("words")


@pytest.mark.parametrize("write", [files.write_chat, files.write_srt, files.write_vtt, files.write_textgrid])
def test_a_round_trip_through_a_format_of_text_changes_only_times(tmp_path, write):
    path = write(tmp_path / "visit")
    new = written(path, format_of(Source.of(path)), MOVED, words=False)
    assert [bullet for *_, bullet in lines_of(new)] == MOVED
    assert re.sub(r"[\d.]+", "", new.read_text()) == re.sub(r"[\d.]+", "", path.read_text())


def test_a_textgrids_labelled_pauses_give_way_to_its_lines(tmp_path):
    path = files.write_textgrid(
        tmp_path / "visit", [("CHI", "sil", 0, 1000), ("CHI", "hi", 1000, 2000), ("CHI", "sp", 2000, 2100)]
    )
    grid = textgrid.openTextgrid(str(written(path, "textgrid", [Span(800, 2500)])), False)
    assert [tuple(entry) for entry in grid.getTier("CHI").entries] == [(0, 0.8, "sil"), (0.8, 2.5, "hi")]
    assert grid.tierNames == ("CHI", "CHI - words", "notes", "peaks")


def test_an_elan_files_other_tiers_stay_and_what_depends_on_a_line_moves_with_it(tmp_path):
    eaf = files.eaf_of(LINES)
    eaf.add_linguistic_type("inside", "Included_In")
    eaf.add_tier("stress", "inside", parent="CHI")
    eaf.add_annotation("stress", 2625, 3250, "strong")
    path = files.write_eaf(tmp_path / "visit", eaf=eaf)
    put(
        path,
        path.read_text()
        .replace('ANNOTATION_ID="a2"', 'ANNOTATION_ID="a2" EXT_REF="er1"')
        .replace("<TIME_ORDER>", "<!-- mine --><TIME_ORDER>"),
    )
    new = written(path, "eaf", [MOVED[0], Span(3000, 5000), *MOVED[2:]])
    old, now = pympi.Eaf(path), pympi.Eaf(new)
    assert 'EXT_REF="er1"' in new.read_text() and "<!-- mine -->" in new.read_text()
    assert now.get_annotation_data_for_tier("stress") == [(4000, 5000, "strong")]
    assert now.get_annotation_data_for_tier("CHI gesture") == old.get_annotation_data_for_tier("CHI gesture")
    assert now.get_annotation_data_for_tier("French@CHI")[0][:3] == (3000, 5000, "en français: a big café .")
    assert now.get_annotation_data_for_tier("CHI - words")[:2] == [(3000, 3666, "a"), (3666, 4333, "big")]
    assert now.get_parameters_for_tier("CHI - words")["PARENT_REF"] == "CHI"
    assert set(now.tiers) - set(old.tiers) == {"CHI - words", "MOT - words"}


def test_lines_on_a_dependent_tier_are_timed_through_their_parent_on_the_files_own_clock(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linked_file("visit.wav", mimetype="audio/x-wav", time_origin=1000)
    eaf.add_linguistic_type("below", "Symbolic_Association", timealignable=False)
    eaf.add_tier("ref@A")
    eaf.add_tier("tx@A", "below", parent="ref@A")
    eaf.add_annotation("ref@A", 0, 900, "1")
    eaf.add_ref_annotation("tx@A", "ref@A", 1, "hello")
    selection = Selection.of("tx@A", None)
    new = written(files.write_eaf(tmp_path / "visit", eaf=eaf), "eaf", [Span(3000, 3500)], selection=selection)
    assert pympi.Eaf(new).get_annotation_data_for_tier("ref@A") == [(2000, 2500, "1")]
    assert lines_of(new, selection) == [("A", "hello", (3000, 3500))]


def test_a_word_tier_agrees_with_its_line_or_has_no_times(tmp_path):
    text = chat(
        ("CHI", "&-um <a dog> [/] &+d a ice+cream , (be)cause xxx +...", 1, 2),
        ("MOT", "no .", 3, 4),
        ("CHI", "hi .", 5, 6),
    )
    text = text.replace("@Media:\tx, audio\n", "@Birth of CHI:\t01-FEB-2000\n@Date:\t01-FEB-2003\n")
    text = re.sub(r"(\w+) \. (\x15.*\x15)\n", r"\g<0>%wor:\t\1 \2 .\n%com:\tfine\n", text)
    new = written(put(tmp_path / "a.cha", text), "chat", [Span(0, 900), None, Span(2000, 2500)]).read_text()
    assert re.findall(r"(?m)^%wor:\t(.*)", new.replace("\x15", "•")) == [
        "um •0_100• a •100_200• dog •200_300• a •400_500• ice+cream •500_700• , because •700_800• +...",
        "no .",
        "hi •2000_2500• .",
    ]
    assert "01-FEB-2000\n@Media:\ta, audio\n@Date" in new
    assert (new.count("%com:\tfine"), chat_errors(new)) == (2, [])


def test_prose_becomes_valid_chat_with_the_same_words_and_keeps_its_own_text(tmp_path):
    path = put(
        tmp_path / "a.txt",
        'Dr. Who: "Well-known, (laughs) I have 3 [inaudible]!"\nMum: 1999?\nMum: [door]\nMum: &-um , te@s:hun .\n',
    )
    new = written(path, "chat", [Span(0, 900), Span(1000, 1500), None, None])
    assert [text for _, text, _ in lines_of(new)] == [
        "Well-known &=laughs I have three xxx !",
        "xxx ?",
        "0 .",
        "&-um te .",
    ]
    assert "%xorig:\t1999?" in new.read_text()
    assert not chat_errors(new.read_text())


@given(st.lists(st.tuples(st.sampled_from(["CHI", "MOT"]), SPANS), max_size=12))
def test_any_times_give_bullets_that_chat_allows(lines):
    speakers, spans = [speaker for speaker, _ in lines], [span for _, span in lines]
    bullets = valid_bullets(speakers, spans)
    text = chat(*((speaker, "hi .", *(bullet or ())) for speaker, bullet in zip(speakers, bullets, strict=True)))
    assert not any(spans) or not chat_errors(text)
    assert all(
        not new or (new.start_ms == old.start_ms and new.end_ms <= old.end_ms)
        for new, old in zip(bullets, spans, strict=True)
    )
    assert valid_bullets(speakers, bullets) == bullets


@given(st.lists(st.builds(Item, st.sampled_from("ab"), SPANS, SPANS), max_size=12))
def test_every_line_gets_a_place_where_none_on_its_tier_overlaps_it(items):
    spans = lay_out(items, 10_000)
    assert all(0 <= start < end for start, end in spans)
    for tier in "ab":
        own = sorted(span for span, item in zip(spans, items, strict=True) if item.tier == tier)
        assert all(first.end_ms <= second.start_ms for first, second in pairwise(own))
    for item, span in zip(items, spans, strict=True):
        others = [other.span for other in items if other is not item and other.tier == item.tier and other.span]
        if (
            item.span
            and not any(item.span.overlap_ms(Span(a - 130, b + 130)) for a, b in others)
            and item.span.start_ms > 130
        ):
            assert span == item.span


def test_every_real_transcript_keeps_its_text_and_breaks_no_further_rule(shared):
    for source in find_transcripts(shared / "chat/reference"):
        count = len(read_transcript(source).utterances)
        old = source.path.read_text()
        new = write_chat(timed(source.path, [Span(2000 * n, 2000 * n + 1500) for n in range(count)])).content.decode()
        without_times = re.compile(r"\n%wor:.*(\n\t.*)*|\n@Media.*| ?\x15\d+_\d+\x15|\s")
        assert without_times.sub("", new) == without_times.sub("", old), source
        assert set(chat_errors(new)) <= set(chat_errors(old)), source


def test_export_needs_no_curation_and_a_changed_transcript_stops_no_other(with_word_times, capsys):
    folder = with_word_times
    changed = next((folder / "transcripts").rglob("Dev/*.cha"))
    put(changed, changed.read_text().replace("@End", "*CHI:\tnew .\n@End"))
    before = tree(folder / "transcripts")
    root = folder / "transcripts/childes/Eng-NA"
    command = [
        "export",
        folder / "curated",
        "--transcripts",
        root,
        "--out",
        folder / "out",
        "--format",
        "chat,TextGrid,eaf",
    ]
    assert main(list(map(str, command))) == 1
    assert "another version of Synthetic/Dev" in capsys.readouterr().err
    assert (len(tree(folder / "out")), tree(folder / "transcripts")) == (12, before)
    rows = [row for row in api.Release(folder / "curated").utterances.to_pylist() if row["recording_id"] == BEN]
    words = [
        (word["start_ms"] / 1000, word["text"]) for row in rows if row["speaker"] == "CHI" for word in row["words"]
    ]
    grid = textgrid.openTextgrid(str(folder / "out/Synthetic/Ben/040600.TextGrid"), False)
    assert [(start, label) for start, _, label in grid.getTier("CHI - words").entries] == words


@pytest.mark.parametrize("format", ["textgrid", "eaf"])
def test_corrections_in_praat_or_elan_come_back_as_edits(tmp_path, format):
    lines = [("CHI", "yes .", 1000, 1500), ("CHI", "yes .", 4000, 4500), ("CHI", "no ."), ("CHI", "go .", 9000, 9500)]
    put(tmp_path / "in/a.cha", chat(*lines, ("CHI", "up .", 12000, 12500), ("CHI", "ok .", 15000, 15500)))
    release = api.import_release(tmp_path / "in", tmp_path / "release")
    (path,) = api.export(release, tmp_path / "in", tmp_path / "out", formats=format).files
    heard = [
        ("CHI", "yes .", 3900, 4400),
        ("CHI", "no .", 5000, 5600),
        ("CHI", "goo .", 9000, 9500),
        ("CHI", "ok .", 15000, 15500),
    ]
    if format == "eaf":
        files.write_eaf(path.with_suffix(""), [*heard, ("CHI", "up .", 12000, 12500)])
    else:
        files.write_textgrid(path.with_suffix(""), [*heard, ("CHI", "up .", 12000, 12500)])
    with pytest.warns(ChildesAlignedWarning, match=r"'goo \.' is new text"):
        api.import_release(tmp_path / "in", tmp_path / "release", edits=tmp_path / "out")
    release = api.import_release(tmp_path / "in", tmp_path / "release")
    assert [(row["status"], row["start_ms"]) for row in release.utterances.to_pylist()] == [
        ("unresolved", None),
        ("reviewed", 3900),
        ("reviewed", 5000),
        ("original", 9000),
        ("original", 12000),
        ("original", 15000),
    ]
    assert api.export(release, tmp_path / "in", tmp_path / "out", formats=format).kept == [path]
    with pytest.raises(UsageError, match="back in the place of the exported one"):
        api.import_release(tmp_path / "in", tmp_path / "release", edits=put(tmp_path / path.name, path.read_bytes()))
