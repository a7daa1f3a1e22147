"""Reading SRT and WebVTT subtitles."""

import html
import re
from collections import Counter
from pathlib import PurePosixPath

import webvtt

from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import find_language
from childes_aligned.metadata.records import UNNAMED_SPEAKER, Span, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import MAX_TRANSCRIPT_BYTES
from childes_aligned.metadata.transcripts.entries import (
    Entry,
    labelled,
    split_prefix,
    transcript_of,
    with_prefixed_speakers,
)
from childes_aligned.metadata.transcripts.selection import Selection

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_TAG = re.compile(r"<[^<>]*>")
_LANGUAGE_HEADER = re.compile(r"language:\s*(\S+)", re.IGNORECASE)
_LANGUAGE_IN_NAME = re.compile(r"(.+)\.([a-z]{2}(?:-[A-Za-z]{2,4})?)")  # as in visit.en.vtt


def read_subtitles(source: Source, selection: Selection) -> Transcript:
    place = place_of(source.recording_id, source.root_folders)
    named = _LANGUAGE_IN_NAME.fullmatch(PurePosixPath(source.name).stem)
    in_name = find_language(named[2]) if named else None
    entries = subtitle_entries(read_cues(source))
    if named and in_name:
        place = place._replace(media=named[1])
        entries = [entry._replace(language=entry.language or in_name.code) for entry in entries]
    return transcript_of(source, place, entries, selection)


def subtitle_entries(subtitles: webvtt.WebVTT) -> list[Entry]:
    """A line for each speaker in each cue, whose number is its key. Speakers who share a cue have no times."""
    stated = [find_language(match[1]) for line in subtitles.metadata if (match := _LANGUAGE_HEADER.fullmatch(line))]
    language = stated[0].code if stated and stated[0] else None
    entries = []
    has_voices = False
    for number, cue in enumerate(subtitles.captions):
        span = Span(cue.start_in_milliseconds, cue.end_in_milliseconds)
        unvoiced, *voiced = _VOICE.split(cue.raw_text)
        has_voices = has_voices or bool(voiced)
        turns = [(UNNAMED_SPEAKER, text) for text in _turns(_plain(unvoiced))]
        turns += [(voice, _plain(text)) for voice, text in zip(voiced[::2], voiced[1::2], strict=True)]
        for label, text in turns:
            if text.strip():
                entries.append(Entry(labelled(_plain(label)), " ".join(text.split()), span, language, key=str(number)))
    if not has_voices:
        entries = with_prefixed_speakers(entries)
    sharing = Counter(entry.key for entry in entries)
    return [entry._replace(span=None) if sharing[entry.key] > 1 else entry for entry in entries]


def read_cues(source: Source) -> webvtt.WebVTT:
    text = "\n".join(line.rstrip() for line in source.read_text(MAX_TRANSCRIPT_BYTES).lstrip().splitlines())
    try:
        subtitles = webvtt.from_string(text, format=source.suffix.removeprefix("."))
    except (webvtt.WebVTTError, ValueError) as error:
        raise InputError(f"{source}: not readable as {source.suffix} subtitles: {str(error)[:200]}.") from error
    for issue in map(str, subtitles.parse_issues):
        if "Cue without text" not in issue:
            raise InputError(f"{source}: a cue is damaged: {issue[:300]}")
    return subtitles


def _plain(cue_text: str) -> str:
    return html.unescape(_TAG.sub("", cue_text))


def _turns(text: str) -> list[str]:
    """A cue's text is wrapped over its lines, unless a line starts with a speaker's name."""
    turns: list[str] = []
    for line in text.splitlines():
        if turns and split_prefix(line.strip())[0] is None:
            turns[-1] += f" {line}"
        else:
            turns.append(line)
    return turns
