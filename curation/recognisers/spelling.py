"""Spelling a transcript's words and a recogniser's alike, for comparison only."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from num2words import num2words

from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, Language
from childes_aligned.metadata.records import UNINTELLIGIBLE, Speech, Transcript, Word

_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+|\d+(?:st|nd|rd|th)?|[^\W\d_]+(?:'[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]+")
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

    def _number(self, token: str) -> list[str]:
        """2603 may have been "two six zero three", "twenty six oh three" or "two thousand six hundred and three"."""
        readings = _readings(token, self.language.short_code)
        return next((reading for reading in readings if f" {reading} " in self.context), readings[0]).split()


@functools.lru_cache(maxsize=1 << 16)
def _tokens(text: str, language: Language) -> tuple[str, ...]:
    text = _ANNOTATION.sub(" ", text.lower().replace("’", "'"))
    respellings = dict(language.respellings)
    for written, compared in respellings.items():
        if "-" in written:  # it would become two tokens
            text = text.replace(written, compared)
    return tuple(respellings.get(token, token) for token in _TOKEN.findall(text))


@functools.lru_cache(maxsize=4096)
def _readings(token: str, language: str) -> tuple[str, ...]:
    """The ways to say a numeral, likeliest first."""
    digits = "".join(filter(str.isdecimal, token))
    one_by_one = " ".join(num2words(int(digit), lang=language) for digit in digits)
    if not 0 < len(digits) <= _MAX_DIGITS:
        return (one_by_one,)
    kinds = ["ordinal"] if token[-1].isalpha() else ["cardinal", "year"]
    whole = [" ".join(_LETTERS.findall(num2words(int(digits), lang=language, to=kind))) for kind in kinds]
    as_digits = token.isdigit() and (digits[0] == "0" or (len(digits) > 3 and not digits.endswith("00")))
    return (one_by_one, *whole) if as_digits else (*whole, one_by_one)
