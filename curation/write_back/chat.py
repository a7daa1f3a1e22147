"""Writing CHAT. In the user's own file, every byte stays but times, the %wor tiers and the status in @Media."""

import codecs
import re
from pathlib import Path

from childes_aligned.curation.write_back.chat_bullets import valid_bullets
from childes_aligned.curation.write_back.chat_conversion import as_chat_file
from childes_aligned.curation.write_back.chat_word_tier import bullet_text, word_tier
from childes_aligned.curation.write_back.protocol import Copy, TimedTranscript
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.transcripts.chat import BULLET, MAIN_TIER, MAX_TRANSCRIPT_BYTES

_VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".wmv", ".mts")
_NEWLINE = r"(?>\r\n?|\n)"
_REST_OF_TIER = rf"[^\r\n]*(?:{_NEWLINE}[ \t][^\r\n]*)*"
_UTTERANCE = re.compile(rf"(?P<main>{MAIN_TIER.pattern})(?P<dependent>(?:{_NEWLINE}%{_REST_OF_TIER})*)")
_WORD_TIER = re.compile(rf"{_NEWLINE}%wor:{_REST_OF_TIER}")
_PHONE_TIER = re.compile(rf"{_NEWLINE}%x?phoint:{_REST_OF_TIER}")  # Phon's phones, each with a bullet
_MEDIA = re.compile(r"(?<![^\r\n])(@Media:[^\r\n,]*,[ \t]*\w+)([^\r\n]*)", re.IGNORECASE)
# These must follow each other, so @Media comes after the last of them.
_PEOPLE_HEADER = re.compile(
    rf"(?<![^\r\n])@(?:ID|Participants|(?:Birth|Birthplace|L1) of [^:\r\n]*):{_REST_OF_TIER}", re.IGNORECASE
)
_OLD_BULLET = re.compile(rf"[ \t]?{BULLET.pattern}")
_EMPTY_CONTINUATION = re.compile(rf"{_NEWLINE}[ \t]*(?=[\r\n]|\Z)")


def write_chat(timed: TimedTranscript) -> Copy:
    is_own = timed.format == "chat"
    text = timed.source.read_text(MAX_TRANSCRIPT_BYTES) if is_own else as_chat_file(timed.transcript)
    newline = match[0] if (match := re.search(_NEWLINE, text)) else "\n"
    lines = timed.transcript.utterances
    spans = [timing.span for timing in timed.timings]
    bullets = valid_bullets([line.speaker for line in lines], spans)
    remaining = iter(zip(lines, timed.timings, bullets, strict=True))

    def retimed(utterance: re.Match[str]) -> str:
        line, timing, bullet = next(remaining)
        main, dependent = utterance["main"], utterance["dependent"]
        if not is_own or bullet != line.bullet:
            main = _with_bullet(main, bullet)
            dependent = _WORD_TIER.sub(lambda tier: _without_bullets(tier[0]), dependent)
            dependent = _PHONE_TIER.sub(lambda tier: _moved(tier[0], line.bullet, bullet), dependent)
        said = line.text if is_own else utterance["main"].partition("\t")[2]
        if bullet and (words := word_tier(said, timed.transcript.language_of(line), timing.words, bullet)):
            tier = f"{newline}%wor:\t{words}"
            dependent, replaced = _WORD_TIER.subn(lambda _: tier, dependent)
            dependent += "" if replaced else tier
        return main + dependent

    text = _with_media_header(_UTTERANCE.sub(retimed, text), timed, any(bullets), newline)
    had_mark = is_own and timed.source.read_bytes(MAX_TRANSCRIPT_BYTES).startswith(codecs.BOM_UTF8)
    changed = [bullet for bullet, span in zip(bullets, spans, strict=True) if bullet != span]
    return Copy(
        text.encode("utf-8-sig" if had_mark else "utf-8"),
        shortened=len(changed) - changed.count(None),
        untimed=changed.count(None),
    )


def _with_bullet(tier: str, bullet: Span | None) -> str:
    body = tier.rstrip(" \t")
    return _without_bullets(body) + (f" {bullet_text(bullet)}" if bullet else "") + tier[len(body) :]


def _moved(tier: str, old: Span | None, new: Span | None) -> str:
    """A tier's bullets keep their places within the line."""
    if not old or not new or old.duration_ms <= 0:
        return tier

    def moved(bullet: re.Match[str]) -> str:
        return bullet_text(Span(*(old.corresponding(int(edge), new) for edge in bullet.groups())))

    return BULLET.sub(moved, tier)


def _without_bullets(tier: str) -> str:
    return _EMPTY_CONTINUATION.sub("", _OLD_BULLET.sub("", tier)) if "\x15" in tier else tier


def _with_media_header(text: str, timed: TimedTranscript, is_linked: bool, newline: str) -> str:
    status = "" if is_linked else ", unlinked"
    text, found = _MEDIA.subn(lambda match: match[1] + status, text)
    first_line = MAIN_TIER.search(text)
    headers = list(_PEOPLE_HEADER.finditer(text, 0, first_line.start() if first_line else len(text)))
    if found or not headers:
        return text
    kind = "video" if (timed.media or Path()).suffix.lower() in _VIDEO_SUFFIXES else "audio"
    name = timed.media_stem.replace(",", "_")
    return f"{text[: headers[-1].end()]}{newline}@Media:\t{name}, {kind}{status}{text[headers[-1].end() :]}"
