"""Reading a transcript in plain text, with or without `Speaker:` before its lines."""

import re

from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import UNNAMED_SPEAKER, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.speakers import is_speaker_label
from childes_aligned.metadata.transcripts.chat import MAX_TRANSCRIPT_BYTES
from childes_aligned.metadata.transcripts.entries import (
    Entry,
    labelled,
    split_prefix,
    transcript_of,
    with_prefixed_speakers,
)
from childes_aligned.metadata.transcripts.selection import Selection

_LONGEST_LINE_WORDS = 50  # a longer one is a paragraph, and is divided
_CLOCK = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
# A time at the start of a line, or in brackets before its speaker's colon. It gives no end, so it is not used.
_TIME_MARK = re.compile(rf"^{_CLOCK}(?:\s*(?:-+>?|–)\s*{_CLOCK})?(?:\s+|$)|\s*[\[(]{_CLOCK}(?=\s*:)")
_HEADER = re.compile(
    r"title|date|time|file(?:name)?|transcri\w+|recording|session|location|duration|age|participants|language|notes?"
    r"|comments?|id",
    re.IGNORECASE,
)
_TAB_AFTER_LABEL = re.compile(r"^([^\t:]{1,32})\t")
_SENTENCE_END = re.compile(r"(?<=[.?!…])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)\s+|(?<=[。？！])")


def read_plain_text(source: Source, selection: Selection) -> Transcript:
    text = source.read_text(MAX_TRANSCRIPT_BYTES)
    if "\0" in text:
        raise InputError(f"{source}: not plain text. Save it as UTF-8.")
    lines = [_tidied(line) for line in text.splitlines()]
    spoken = [line for line in lines if line and not _HEADER.fullmatch(split_prefix(line)[0] or "")]
    entries = with_prefixed_speakers([Entry(labelled(UNNAMED_SPEAKER), line) for line in spoken])
    # What stands above the first speaker's name is a title.
    first = next((n for n, entry in enumerate(entries) if entry.speaker.code != UNNAMED_SPEAKER), 0)
    pieces = [entry._replace(text=piece) for entry in entries[first:] for piece in _divided(entry.text)]
    if not pieces:
        raise InputError(f"{source}: it has no line of text.")
    return transcript_of(source, place_of(source.recording_id, source.root_folders), pieces, selection)


def _tidied(line: str) -> str:
    line = _TIME_MARK.sub("", line.strip(), count=1)
    if (tabbed := _TAB_AFTER_LABEL.match(line)) and is_speaker_label(tabbed[1]):
        line = line.replace("\t", ": ", 1)
    return " ".join(line.split())


def _divided(text: str) -> list[str]:
    """A paragraph's sentences."""
    if len(text.split()) <= _LONGEST_LINE_WORDS:
        return [text]
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]
