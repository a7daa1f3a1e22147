"""Spelling a transcript's words and a recogniser's alike, for comparison only."""

import functools
import re
from collections.abc import Iterable, Sequence

from num2words import num2words

from childes_aligned.metadata.records import Transcript, Word
from childes_aligned.metadata.transcripts.chat_lines import spoken_words

FILLERS = frozenset({"uh", "um", "er", "ah", "eh", "hm", "mm"})
_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+|\d+(?:st|nd|rd|th)?|[^\W\d_]+(?:'[^\W\d_]+)*")
_ANNOTATION = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_SAME = {
    "ok": "okay",
    "mmhmm": "mhm",
    "mhmm": "mhm",
    "hmm": "hm",
    "mmm": "mm",
    "umm": "um",
    "erm": "um",
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
}
_MAX_DIGITS = 12


def line_words(chat: str) -> list[str]:
    """The words of a CHAT line, with `xxx` for each stretch that has no transcription."""
    return [word for spoken in spoken_words(chat) for word in comparable(spoken)]


def context_of(transcript: Transcript) -> str:
    return f" {' '.join(word for line in transcript.utterances for word in line_words(line.text))} "


def comparable(text: str, context: str = "") -> list[str]:
    """Lower-case words with numerals spelt out, as `context` spells them where there is a choice."""
    return [word for token in _tokens(text) for word in (_number(token, context) if token[0].isdigit() else [token])]


def comparable_stream(stream: Iterable[Word], context: str) -> list[Word]:
    """A word that becomes several shares its time among them."""
    words: list[Word] = []
    for text, start, end in stream:
        parts = comparable(text, context)
        edges = [start + (end - start) * n // max(len(parts), 1) for n in range(len(parts) + 1)]
        words += map(Word, parts, edges, edges[1:])
    return words


def without_fillers(reference: Sequence[str], heard: Sequence[str]) -> tuple[list[str], list[str]]:
    """Recognisers leave fillers out, so they count only where they are all that was said."""
    if all(word in FILLERS for word in reference):
        return list(reference), list(heard)
    return [word for word in reference if word not in FILLERS], [word for word in heard if word not in FILLERS]


@functools.lru_cache(maxsize=1 << 16)
def _tokens(text: str) -> tuple[str, ...]:
    text = _ANNOTATION.sub(" ", text.lower().replace("’", "'").replace("mm-hmm", "mhm").replace("uh-huh", "uhhuh"))
    return tuple(_SAME.get(token, token) for token in _TOKEN.findall(text))


def _number(token: str, context: str) -> list[str]:
    """2603 may have been "two six zero three", "twenty six oh three" or "two thousand six hundred and three"."""
    readings = _readings(token)
    return next((reading for reading in readings if f" {reading} " in context), readings[0]).split()


@functools.lru_cache(maxsize=4096)
def _readings(token: str) -> tuple[str, ...]:
    digits = "".join(filter(str.isdecimal, token))
    one_by_one = " ".join(num2words(int(digit)) for digit in digits)
    if not 0 < len(digits) <= _MAX_DIGITS:
        return (one_by_one,)
    kinds = ["ordinal"] if token[-1].isalpha() else ["cardinal", "year"]
    whole = [" ".join(re.findall("[a-z]+", num2words(int(digits), to=kind))) for kind in kinds]
    as_digits = token.isdigit() and (digits[0] == "0" or (len(digits) > 3 and not digits.endswith("00")))
    return (one_by_one, *whole) if as_digits else (*whole, one_by_one)
