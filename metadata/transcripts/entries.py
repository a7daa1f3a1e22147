"""From lines of labelled text, as every format but CHAT has them, to a transcript."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import UNNAMED_SPEAKER, Place, Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.speakers import TableSpeaker, is_speaker_label, people_of, speaker_code
from childes_aligned.metadata.transcripts.chat import MAX_LINE_LENGTH
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.prose import as_chat
from childes_aligned.metadata.transcripts.selection import Selection

_PREFIX = re.compile(r"(?:[-–>]+\s*)?[*\[]?(?P<label>[^\W\d][\w .'’@-]{0,31}?)\]?\s*(?::(?!//|:)|：)\s*(?P<text>.*)")
_MOST_LABEL_WORDS = 3
_SAMPLE_LINES = 20
_LEAST_LETTERS = 20
_MOST_ACCENTED_SHARE = 0.6


class Entry(NamedTuple):
    """One line."""

    speaker: TableSpeaker
    text: str
    span: Span | None = None
    language: str | None = None
    tier: str = ""  # with `key`, where the line stands in its file, so that its times can be written back
    key: str = ""


def labelled(label: str, *other_labels: str) -> TableSpeaker:
    """A speaker of whom only a label is known."""
    return TableSpeaker(speaker_code(label), "", Speaker(labels=tuple(dict.fromkeys((label, *other_labels)))))


def split_prefix(text: str) -> tuple[str | None, str]:
    """The label and the words of `Mother: look`. A clause before a colon, as in `she said: look`, is no label."""
    match = _PREFIX.fullmatch(text)
    if not match:
        return None, text
    label = match["label"].strip()
    words = label.split()
    is_name = len(words) == 1 or (len(words) <= _MOST_LABEL_WORDS and not any(word[0].islower() for word in words))
    return (label, match["text"]) if is_name or is_speaker_label(label) else (None, text)


def has_prefixes(texts: Sequence[str]) -> bool:
    """Whether a file names its speakers in its lines, and does not just have a colon in some."""
    labels = [split_prefix(text)[0] for text in texts]
    found = [label for label in labels if label]
    return bool(found) and (2 * len(found) > len(texts) or labels[0] is not None or any(map(is_speaker_label, found)))


def with_prefixed_speakers(entries: Sequence[Entry]) -> list[Entry]:
    """Take each line's speaker from its prefix, if the file has prefixes. A line with none goes on from the last."""
    if not has_prefixes([entry.text for entry in entries]):
        return list(entries)
    named = []
    speaker = None
    for entry in entries:
        label, text = split_prefix(entry.text)
        speaker = labelled(label, *entry.speaker.details.labels[1:]) if label else speaker
        if text:
            named.append(entry._replace(speaker=speaker or labelled(UNNAMED_SPEAKER), text=text))
    return named


def transcript_of(source: Source, place: Place, entries: Iterable[Entry], selection: Selection) -> Transcript:
    entries = list(entries)
    if any(len(entry.text) > MAX_LINE_LENGTH for entry in entries):
        raise InputError(f"{source}: a line is over the limit of {MAX_LINE_LENGTH} characters.")
    if _is_misdecoded("".join(entry.text for entry in entries[:_SAMPLE_LINES])):
        raise InputError(f"{source}: its text is in an encoding that is not read. Save it as UTF-8.")
    try:
        people = people_of(_speakers(entries), selection)
    except InputError as error:
        where = source if place.recording_id == source.recording_id else f"{source}, {place.recording_id}"
        raise InputError(f"{where}: {error}.") from error
    stated = [entry.language or selection.unstated_language for entry in entries]
    main_language = stated[0] if stated else selection.unstated_language
    lines = []
    for entry, language in zip(entries, stated, strict=True):
        text = " ".join(entry.text.split())
        speech = speech_of(as_chat(text), language)
        if language != main_language and not speech.language:
            speech = speech._replace(language=language)
        lines.append(Utterance(entry.speaker.code, text, speech, entry.span))
    languages = tuple(dict.fromkeys([main_language, *filter(None, (line.speech.language for line in lines))]))
    return Transcript(place, languages, people, tuple(lines), key=digest(people, languages, lines))


def _is_misdecoded(text: str) -> bool:
    """Russian or Chinese in an old encoding reads as Western letters with accents, which no language is full of."""
    letters = [character for character in text if character.isalpha()]
    accented = sum("\xc0" <= letter <= "\xff" for letter in letters)
    return len(letters) >= _LEAST_LETTERS and accented > _MOST_ACCENTED_SHARE * len(letters)


def _speakers(entries: Iterable[Entry]) -> list[TableSpeaker]:
    """Each speaker as they first appear, with all their labels, since one may have several tiers."""
    first: dict[str, TableSpeaker] = {}
    for speaker in dict.fromkeys(entry.speaker for entry in entries):
        known = first.setdefault(speaker.code, speaker)
        labels = tuple(dict.fromkeys((*known.details.labels, *speaker.details.labels)))
        first[speaker.code] = known._replace(details=replace(known.details, labels=labels))
    return list(first.values())
