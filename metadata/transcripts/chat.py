"""Reading CHAT transcripts.

pylangacq reads the headers. The main tier is taken from the text itself, because a line needs all of its bullets and
its raw codes, and because corrected bullets are later spliced in at the same places.
"""

import re

import pylangacq

from childes_aligned.metadata.children.corpora import place_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat_lines import speech_of

MAX_TRANSCRIPT_BYTES = 32 << 20
MAX_LINE_LENGTH = 20_000

MAIN_TIER = re.compile(r"\*(?<![^\r\n]\*)([^:\s]{1,32}):([^\r\n]*(?:(?:\r\n?|\n)[ \t][^\r\n]*)*)")
BULLET = re.compile(r'\x15(?:%(?:snd|mov):"[^"\x15]*"_)?(-?\d{1,12})_(-?\d{1,12})-?\x15')
_HEADER = re.compile(r"\n@(languages|participants|id|media):[ \t]*(.*(?:\n[ \t].*)*)", re.IGNORECASE)
_BROKEN_TIER = re.compile(r"\n(?:\*(?![^:\s]{1,32}:)|[ \t]+\*\w{2,7}:\t)")
_OTHER_BULLET = re.compile(r"\x15[^\x15]*\x15?")


def read_chat(source: Source) -> Transcript:
    text = "\n" + source.read_text(MAX_TRANSCRIPT_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    lines = [
        f"@{'ID' if name.lower() == 'id' else name.title()}:\t{' '.join(value.split())}\n"
        for name, value in _HEADER.findall(text)
    ]
    if not any(line.startswith("@Participants") for line in lines):
        raise InputError(f"{source}: not a CHAT transcript: it has no @Participants header.")
    if broken := _BROKEN_TIER.search(text):
        number = text.count("\n", 0, broken.end())
        raise InputError(f"{source}: line {number} is not a speaker's line of the form '*CHI:<tab>words'.")
    header = pylangacq.CHAT.from_strs(["".join(lines)], parallel=False, strict=False).headers()[0]
    people = {person.code.upper(): person for person in header.participants}
    speakers = {
        code: Speaker(p.role, str(p.age) if p.age else None, (p.sex or "").lower() or None, p.group or None)
        for code, p in people.items()
    }
    declared = next((p.corpus for p in people.values() if p.corpus), None)
    languages = header.languages or [p.language for p in people.values() if p.language]
    return Transcript(
        place=place_of(source.recording_id, source.folders, declared),
        languages=tuple(language.lower() for language in languages),
        speakers=speakers,
        utterances=tuple(_utterance(source, code, tier) for code, tier in MAIN_TIER.findall(text)),
        has_media=header.media is not None and "missing" not in (header.media.get("status") or ""),
        key=digest(text.encode()),
    )


def _utterance(source: Source, code: str, tier: str) -> Utterance:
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
    return Utterance(code.upper(), text, speech_of(text), bullet)
