"""Spelling a transcript's words and a recogniser's alike, for comparison only."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from num2words import CONVERTER_CLASSES, num2words

from childes_aligned.metadata.errors import PROGRAMMING_ERRORS
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, Language
from childes_aligned.metadata.records import UNINTELLIGIBLE, Speech, Transcript, Word

# Scripts that are written without spaces are compared letter by letter, since no two sources divide them alike.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}]]\p{{M}}*"
_NUMERAL = r"\d{1,3}(?:,\d{3})+|\d+(?:st|nd|rd|th)?"
_TOKEN = rf"{_NUMERAL}|[\p{{L}}&&[{_UNSPACED}]]\p{{M}}*|(?:{_LETTER})+(?:'(?:{_LETTER})+)*"
_ANNOTATION = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")  # such as [MUSIC] or <unk>, which some recognisers write
_MAX_DIGITS = 12


@dataclass(frozen=True)
class Spelling:
    """Lower-case words with numerals spelt out."""

    language: Language = DEFAULT_LANGUAGE
    context: str = ""  # where a numeral can be read in several ways, the way that this text has is taken

    def in_context_of(self, words: Iterable[str]) -> "Spelling":
        return replace(self, context=f" {' '.join(words)} ")

    def for_transcript(self, transcript: Transcript) -> "Spelling":
        return self.in_context_of(word for line in transcript.utterances for word in self.line(line.speech))

    def words(self, text: str) -> list[str]:
        words = []
        for token in _tokens(text, self.language):
            words += self._number(token) if token[0].isdigit() else [token]
        return words

    def line(self, speech: Speech) -> list[str]:
        """A line's words, with UNINTELLIGIBLE for each stretch that has no transcription."""
        return [word for spoken in speech.words for word in self.words(spoken)]

    def known_words(self, speech: Speech) -> list[str]:
        return [word for word in self.line(speech) if word != UNINTELLIGIBLE]

    def stream(self, stream: Iterable[Word]) -> list[Word]:
        """A word that becomes several shares its time among them."""
        words: list[Word] = []
        for text, start, end in stream:
            parts = self.words(text)
            edges = [start + (end - start) * n // max(len(parts), 1) for n in range(len(parts) + 1)]
            words += map(Word, parts, edges, edges[1:])
        return words

    def as_spoken(self, speech: Speech, timed: Sequence[Word]) -> tuple[Word, ...]:
        """From the times of a line's words in this spelling to those of its words as the transcript has them."""
        counts = [len(self.words(spoken)) for spoken in speech.words]
        if not timed or sum(counts) != len(timed):
            return ()
        words = []
        first = 0
        for spoken, count in zip(speech.words, counts, strict=True):
            own = timed[first : first + count]
            previous_end_ms = timed[first - 1].end_ms if first else timed[0].start_ms
            span = (own[0].start_ms, own[-1].end_ms) if own else (previous_end_ms, previous_end_ms)
            words.append(Word(spoken, *span))
            first += count
        return tuple(words)

    def _number(self, token: str) -> list[str]:
        """2603 may have been "two six zero three", "twenty six oh three" or "two thousand six hundred and three"."""
        readings = _readings(token, self.language.short_code)
        return next((reading for reading in readings if f" {reading} " in self.context), readings[0]).split()


@functools.lru_cache(maxsize=1 << 16)
def _tokens(text: str, language: Language) -> tuple[str, ...]:
    text = _ANNOTATION.sub(" ", unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("’", "'"))
    respellings = dict(language.respellings)
    for written, compared in respellings.items():
        if "-" in written:  # it would become two tokens
            text = text.replace(written, compared)
    return tuple(respellings.get(token, token) for token in _split(text))


def _split(text: str) -> list[str]:
    import regex  # slow to import, and `import` compares no words

    return list(regex.findall(_TOKEN, text, regex.V1))


@functools.lru_cache(maxsize=4096)
def _readings(token: str, language: str) -> tuple[str, ...]:
    """The ways to say a numeral, likeliest first. If num2words lacks the language, the digits stay."""
    digits = "".join(filter(str.isdecimal, token))
    one_by_one = " ".join(_said(digit, language, "cardinal") or digit for digit in digits)
    if not 0 < len(digits) <= _MAX_DIGITS:
        return (one_by_one,)
    kinds = ["ordinal"] if token[-1].isalpha() else ["cardinal", "year"]
    whole = [reading for kind in kinds if (reading := _said(digits, language, kind))]
    as_digits = token.isdigit() and (digits[0] == "0" or (len(digits) > 3 and not digits.endswith("00")))
    return (one_by_one, *whole) if as_digits else (*whole, one_by_one)


def _said(digits: str, language: str, kind: str) -> str | None:
    if language not in CONVERTER_CLASSES:
        return None
    try:
        return " ".join(_split(num2words(int(digits), lang=language, to=kind).lower()))
    except (NotImplementedError, *PROGRAMMING_ERRORS):  # many of its languages lack years, ordinals or large numbers
        return None
