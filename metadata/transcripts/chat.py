"""Reading CHAT transcripts.

pylangacq reads the headers that say who speaks. The main tier is taken from the text itself, because a line needs all
of its bullets and its raw codes, and because corrected bullets are later spliced in at the same places.
"""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, datetime
from pathlib import PurePosixPath, PureWindowsPath

import pylangacq

from childes_aligned.metadata.children.places import comparable_name, place_of, without_media_suffix
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import language_code
from childes_aligned.metadata.records import PARTICIPANT, Span, Speaker, Speech, Transcript, Utterance
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat_lines import line_reader
from childes_aligned.metadata.transcripts.selection import Selection

MAX_TRANSCRIPT_BYTES = 32 << 20
MAX_LINE_LENGTH = 20_000

MAIN_TIER = re.compile(r"\*(?<![^\r\n]\*)([^:\s]{1,32}):([^\r\n]*(?:(?:\r\n?|\n)[ \t][^\r\n]*)*)")
BULLET = re.compile(r'\x15(?:%(?:snd|mov):"[^"\x15]*"_)?(-?\d{1,12})_(-?\d{1,12})-?\x15')
_HEADER = re.compile(r"\n@(languages|participants|id|media|date|birth of \w+):[ \t]*(.*(?:\n[ \t].*)*)", re.IGNORECASE)
_PEOPLE_HEADERS = {"languages": "Languages", "participants": "Participants", "id": "ID"}
_BROKEN_TIER = re.compile(r"\n(?:\*(?![^:\s]{1,32}:)|[ \t]+\*\w{2,7}:\t)")
_BULLETS_FILE = re.compile(r'\x15%(?:snd|mov):"([^"\x15]*)"')
_DATE_FORMATS = ("%d-%b-%Y", "%Y-%m-%d")
_OTHER_BULLET = re.compile(r"\x15[^\x15]*\x15?")


def read_chat(source: Source, selection: Selection | None = None) -> Transcript:
    text = "\n" + source.read_text(MAX_TRANSCRIPT_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    headers = [(name.lower(), " ".join(value.split())) for name, value in _HEADER.findall(text)]
    firsts = dict(reversed(headers))
    if "participants" not in firsts:
        raise InputError(f"{source}: not a CHAT transcript: it has no @Participants header.")
    if broken := _BROKEN_TIER.search(text):
        number = text.count("\n", 0, broken.end())
        raise InputError(f"{source}: line {number} is not a speaker's line of the form '*CHI:<tab>words'.")
    people_lines = "".join(
        f"@{_PEOPLE_HEADERS[name]}:\t{value}\n" for name, value in headers if name in _PEOPLE_HEADERS
    )
    header = pylangacq.CHAT.from_strs([people_lines], parallel=False, strict=False).headers()[0]
    people = {person.code.upper(): person for person in header.participants}
    speakers = {
        code: Speaker(
            role=person.role,
            age=str(person.age) if person.age else None,
            sex=(person.sex or "").lower() or None,
            group=person.group or None,
            name=person.name or None,
            born=_date(firsts.get(f"birth of {code.lower()}", "")),
        )
        for code, person in people.items()
    }
    declared = next((person.corpus for person in people.values() if person.corpus), None)
    place = place_of(source.recording_id, source.root_folders, declared)
    media_headers = [value for name, value in headers if name == "media"]
    stated = header.languages or [person.language for person in people.values() if person.language]
    languages = tuple(dict.fromkeys(map(language_code, stated))) or ((selection or Selection()).unstated_language,)
    read_line = line_reader(languages[0])
    utterances = tuple(_utterance(source, code, tier, read_line) for code, tier in MAIN_TIER.findall(text))
    undeclared = {line.speaker: Speaker(PARTICIPANT) for line in utterances if line.speaker not in speakers}
    return Transcript(
        place=place._replace(media=_media_name(source, text, media_headers)),
        languages=languages,
        speakers=speakers | undeclared,
        utterances=utterances,
        has_media=bool(media_headers) and "missing" not in media_headers[0].lower().partition(",")[2],
        recorded=_date(firsts.get("date", "")),
        key=digest(text.encode(), languages),
    )


def _media_name(source: Source, text: str, media_headers: Sequence[str]) -> str | None:
    """The stem of the file that the bullets name, or else that @Media does. None if it is the transcript's own."""
    written = set(_BULLETS_FILE.findall(text)) or {value.partition(",")[0] for value in media_headers}
    stems = {without_media_suffix(PureWindowsPath(name.strip(' "')).name) for name in written} - {""}
    if len({comparable_name(stem) for stem in stems}) > 1:
        names = ", ".join(sorted(stems)[:5])
        raise InputError(f"{source}: its times are of several recordings ({names}). Make a transcript for each.")
    stem = min(stems, default=None)
    if stem is None or comparable_name(stem) == comparable_name(PurePosixPath(source.name).stem):
        return None
    return unicodedata.normalize("NFC", stem)


def _date(text: str) -> date | None:
    for spelling in _DATE_FORMATS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, spelling).date()
    return None


def _utterance(source: Source, code: str, tier: str, read_line: Callable[[str], Speech]) -> Utterance:
    if len(tier) > MAX_LINE_LENGTH:
        raise InputError(f"{source}: a *{code} line is over the limit of {MAX_LINE_LENGTH} characters.")
    bullet = None
    if "\x15" in tier:
        parts = BULLET.split(tier)
        if len(parts) > 1:
            bullet = Span(int(parts[1]), int(parts[-2]))
            tier = " ".join(parts[::3])
        if "\x15" in tier:
            tier = _OTHER_BULLET.sub(" ", tier)
    text = " ".join(tier.split())
    return Utterance(code.upper(), text, read_line(text), bullet)
