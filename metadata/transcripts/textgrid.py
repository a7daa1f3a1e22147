"""Reading Praat's TextGrids, in their long and short text forms."""

import re
from typing import Any

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import MAX_TRANSCRIPT_BYTES
from childes_aligned.metadata.transcripts.entries import transcript_of
from childes_aligned.metadata.transcripts.selection import Selection
from childes_aligned.metadata.transcripts.tiers import Annotation, Tier, speech_entries

INTERVAL_TIER = "IntervalTier"
Grid = dict[str, Any]  # as praatio has it: xmin, xmax and tiers, each with a class, a name, xmin, xmax and entries

# praatio would take a label such as `item [/] item` for the start of a tier. While it reads, two characters that are
# never in any text stand in for the labels' brackets and line breaks.
_STRING = re.compile(r'"[^"]*"')
_MASK = str.maketrans("[\n", "\ufdd0\ufdd1")
_UNMASK = str.maketrans("\ufdd0\ufdd1", "[\n")
_TIER_COUNT = re.compile(r"<exists>\s+(?:size ?= ?)?(\d+)")
_ENTRY_COUNT = re.compile(r'"(?:IntervalTier|TextTier)"\s+[^"]*"(?:[^"\n]|"")*"\s*\n.*\n.*\n[^\d\n]*(\d+)')
_NEGATIVE_TIME = re.compile(r"^\s*(?:xmin|xmax|number) ?= ?-[0.]*[1-9]", re.MULTILINE)
_EXPONENT = re.compile(r"^(\s*(?:xmin|xmax|number) ?= ?)(\d[\d.]*e-\d+)", re.MULTILINE)


def read_textgrid(source: Source, selection: Selection) -> Transcript:
    entries = speech_entries(source, tiers_of(read_grid(source)), selection)
    return transcript_of(source, place_of(source.recording_id, source.root_folders), entries, selection)


def read_grid(source: Source) -> Grid:
    """The whole file, with its times as numbers. praatio reads what it can of a damaged file, so that is checked."""
    text = re.sub(r"\r\n?", "\n", source.read_text(MAX_TRANSCRIPT_BYTES))
    text = _STRING.sub(lambda string: string[0].translate(_MASK), text)
    lines = [line for line in text.split("\n") if line.strip()]
    if not (len(lines) > 2 and "ooTextFile" in lines[0] and "TextGrid" in lines[1]):
        raise InputError(f"{source}: not a TextGrid in text form. In Praat, choose Save as text file.")
    text = "\n".join([*lines[:2], "", *lines[2:], ""])  # praatio counts on this one empty line
    if _NEGATIVE_TIME.search(text):
        raise InputError(f"{source}: it has times before 0. In Praat, shift its times to start at 0.")
    text = _EXPONENT.sub(lambda match: f"{match[1]}{float(match[2]):.12f}", text)  # praatio reads no exponent
    try:
        grid: Grid = parseTextgridStr(text, includeEmptyIntervals=True)
        for tier in grid["tiers"]:
            tier["name"] = tier["name"].translate(_UNMASK)
            tier["entries"] = [(*map(_seconds, times), label.translate(_UNMASK)) for *times, label in tier["entries"]]
        declared = [int(count) for count in (*_TIER_COUNT.findall(text)[:1], *_ENTRY_COUNT.findall(text))]
    except (PraatioException, ValueError, IndexError) as error:
        raise InputError(f"{source}: the TextGrid is damaged ({str(error)[:200]}). Does Praat open it?") from error
    if declared != [len(grid["tiers"]), *(len(tier["entries"]) for tier in grid["tiers"])]:
        raise InputError(f"{source}: the TextGrid is cut short or damaged: it lacks tiers or intervals that it lists.")
    return grid


def tiers_of(grid: Grid) -> list[Tier]:
    """The interval tiers. Each annotation's key is the position of its tier and its own."""
    tiers = []
    for position, tier in enumerate(grid["tiers"]):
        if tier["class"] == INTERVAL_TIER:
            annotations = []
            for number, (start, end, label) in enumerate(tier["entries"]):
                span = Span(round(1000 * start), round(1000 * end))
                annotations.append(Annotation(label, span, f"{position}.{number}", span.start_ms))
            tiers.append(Tier(tier["name"], annotations))
    return tiers


def position_of(key: str) -> tuple[int, int]:
    tier, interval = key.split(".")
    return int(tier), int(interval)


def _seconds(written: str) -> float:
    seconds = float(written)
    if not 0 <= seconds < 1e9:
        raise ValueError(f"{written} is no time in a recording")
    return seconds
