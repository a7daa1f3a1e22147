"""Finding a phrase among a line's words, and placing a window on it."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.records import Span, Timing, Word

_ACCENTS = re.compile("[\u0300-\u036f]")
_LEAST_LIKENESS = 0.75

Phrase = tuple[str, ...]


class WindowKind(StrEnum):
    UTTERANCE = "utterance"
    LAST_SECOND = "last-second"
    WORD = "word"


class WordCheck(StrEnum):
    """Why a clip is sure to hold its word, if it is."""

    UTTERANCE = "utterance"
    WORD_TIMES = "word_times"
    UNCHECKED = "unchecked"


class KeywordWindow(NamedTuple):
    span: Span
    check: WordCheck


def folded(words: Iterable[str]) -> Phrase:
    """The words without their case or accents."""
    return tuple(map(_fold, words))


def holds(words: Phrase, phrase: Phrase) -> bool:
    return phrase[0] in words and any(words[at : at + len(phrase)] == phrase for at in range(len(words)))


def windows_on(
    phrase: Phrase, timing: Timing, heard: Sequence[Word], kind: WindowKind, length_ms: int, media_end_ms: int
) -> Iterator[KeywordWindow]:
    """The windows for a phrase in one line. Its time comes from the line's own words or, failing that, `heard`."""
    line = timing.span
    if line is None:
        return
    if kind == WindowKind.UTTERANCE or (kind == WindowKind.LAST_SECOND and line.duration_ms <= length_ms):
        yield KeywordWindow(line, WordCheck.UTTERANCE)
    elif kind == WindowKind.LAST_SECOND:
        yield KeywordWindow(Span(line.end_ms - length_ms, line.end_ms), WordCheck.UNCHECKED)
    else:
        heard_in_line = [word for word in heard if line.overlap_ms(word.span)]
        for said in _spans_of(phrase, timing.words) or _spans_of(phrase, heard_in_line):
            start = max(0, min((said.start_ms + said.end_ms - length_ms) // 2, media_end_ms - length_ms))
            check = WordCheck.WORD_TIMES if said.duration_ms <= length_ms else WordCheck.UNCHECKED
            yield KeywordWindow(Span(start, start + length_ms), check)


@functools.lru_cache(maxsize=1 << 16)
def _fold(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))


def _spans_of(phrase: Phrase, words: Sequence[Word]) -> list[Span]:
    """Where timed words are the phrase or, failing that, are spelt nearly like it."""
    spelling = Spelling()
    wanted = spelling.words(" ".join(phrase))
    if not wanted:
        return []
    texts = [_fold(" ".join(spelling.words(word.text))) for word in words]
    fits = [
        Indel.normalized_similarity(" ".join(wanted), " ".join(texts[at : at + len(wanted)]))
        for at in range(len(words) - len(wanted) + 1)
    ]
    best = max([_LEAST_LIKENESS, *fits])
    return [Span(words[at].start_ms, words[at + len(wanted) - 1].end_ms) for at, fit in enumerate(fits) if fit == best]
