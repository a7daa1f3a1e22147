"""One conversation, written in each format by the format's own library or as its users would type it."""

import openpyxl
import pympi
from praatio import textgrid

from tests.making import chat, put

LINES = [
    ("MOT", "what is that ?", 500, 1700),
    ("CHI", "a big café .", 2000, 3250),
    ("CHI", "&-um it goed [: went] .", 6000, 7500),
    ("MOT", "it went away !", 9100, 10400),
    ("CHI", "xxx .", 12000, 12800),
    ("CHI", "bye .", 16005, 16900),
]


def write_chat(path, lines=LINES):
    return put(
        path.with_suffix(".cha"), chat(*lines, corpus="unknown", age="").replace("@Media:\tx", f"@Media:\t{path.name}")
    )


def eaf_of(lines):
    """With a dependent translation tier for each speaker, and an independent tier of gestures."""
    eaf = pympi.Eaf()
    eaf.add_linguistic_type("translation", "Symbolic_Association", timealignable=False)
    for speaker in dict.fromkeys(speaker for speaker, *_ in lines):
        eaf.add_tier(speaker, part=speaker)
        eaf.add_tier(f"French@{speaker}", "translation", parent=speaker)
    for speaker, text, start, end in lines:
        eaf.add_annotation(speaker, start, end, text)
        eaf.add_ref_annotation(f"French@{speaker}", speaker, (start + end) // 2, f"en français: {text}")
    eaf.add_tier("CHI gesture", part="CHI")
    eaf.add_annotation("CHI gesture", 2100, 2900, "points at it")
    return eaf


def write_eaf(path, lines=LINES, eaf=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".eaf").unlink(missing_ok=True)
    (eaf or eaf_of(lines)).to_file(path.with_suffix(".eaf"))
    return path.with_suffix(".eaf")


def write_textgrid(path, lines=LINES, form="long_textgrid"):
    end_s = max(end for *_, end in lines) / 1000 + 1
    grid = textgrid.Textgrid(0, end_s)
    for name in dict.fromkeys(speaker for speaker, *_ in lines):
        intervals = [(start / 1000, end / 1000, text) for speaker, text, start, end in lines if speaker == name]
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, end_s))
    grid.addTier(textgrid.IntervalTier("notes", [(0.25, 0.75, 'a door says "bang"')], 0, end_s))
    grid.addTier(textgrid.PointTier("peaks", [(0.5, "H*")], 0, end_s))
    path.parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(path.with_suffix(".TextGrid")), form, includeBlankSpaces=True)
    return path.with_suffix(".TextGrid")


def _clock(ms, mark):
    return f"00:{ms // 60_000:02}:{ms // 1000 % 60:02}{mark}{ms % 1000:03}"


def write_srt(path, lines=LINES):
    cues = (
        f"{number}\n{_clock(start, ',')} --> {_clock(end, ',')}\n{speaker}: <i>{text}</i>\n"
        for number, (speaker, text, start, end) in enumerate(lines, 1)
    )
    return put(path.with_suffix(".srt"), "\n".join(cues))


def write_vtt(path, lines=LINES):
    cues = (
        f"{_clock(start, '.')} --> {_clock(end, '.')} align:left\n<v {speaker}>{text.replace('&', '&amp;')}\n"
        for speaker, text, start, end in lines
    )
    return put(path.with_suffix(".vtt"), "\n".join(["WEBVTT\n\nNOTE checked twice\n", *cues]))


def write_text(path, lines=LINES):
    said = "".join(f"{speaker}:\t{text}\n" for speaker, text, *_ in lines)
    return put(path.with_suffix(".txt"), f"A morning at home\nDate: 3 May\n\n{said}")


def write_workbook(path, lines=LINES):
    book = openpyxl.Workbook()
    for row in (["Our study"], [], ["File", "Speaker", "Utterance", "Start (s)", "End (s)"]):
        book.active.append(row)
    for speaker, text, start, end in lines:
        book.active.append([path.name, speaker, text, start / 1000, end / 1000])
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


TIMED_WRITERS = [write_chat, write_eaf, write_textgrid, write_srt, write_vtt]
WRITERS = [*TIMED_WRITERS, write_text, write_workbook]
