"""What was said on a CHAT line, with its fillers, retraces and fragments, and what the line's codes mark."""

import functools
import re
from collections.abc import Callable
from itertools import chain

from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, language_code
from childes_aligned.metadata.records import UNINTELLIGIBLE, Speech
from childes_aligned.metadata.transcripts.chat_words import token_reader

MAX_REPEATED_WORDS = 200  # more words than this from one repeat count as untranscribed

_ANY_MARK = re.compile(r"[\[<&@⌈⌊]")
_CODE = re.compile(r"\[(?![xX] ?\d{1,4}\])[^\[\]]*\]")  # every code but a repeat
_REPEAT = re.compile(r"(?:<([^<>\[\]]*)>|(?<![^\s<])([^\s<>\[\]]+))\s*\[[xX] ?(\d{1,4})\]")
_PLAIN_GROUP = re.compile(r"<([^<>\[\]]*)>(?!\s*\[)")
_LONE_REPEAT = re.compile(r"\[[xX] ?\d{1,4}\]")
_MAX_NESTING = 8
_OVERLAPS_PREVIOUS = re.compile(r"\[<\d?\]|(?:^|\s)\+<|⌊")
_OVERLAPS_NEXT = re.compile(r"\[>\d?\]|⌈")
_VOCAL = re.compile(r"&=(?!0)|\[=!")
_LINE_LANGUAGE = re.compile(r"\[- ?([A-Za-z]{2,3})\]")
_WORD_LANGUAGE = re.compile(r"@s(?::([a-z]{2,3}(?:[+&][a-z]{2,3})*))?(?![a-z])")


def speech_of(line: str, language: str = DEFAULT_LANGUAGE.code) -> Speech:
    """Read a line of CHAT, whose `language` holds unless it marks another."""
    return line_reader(language)(line)


@functools.lru_cache(maxsize=16)
def line_reader(language: str) -> Callable[[str], Speech]:
    """Short lines repeat often, so the results are cached."""
    return functools.lru_cache(maxsize=1 << 16)(functools.partial(_speech_of, language))


def _speech_of(language: str, line: str) -> Speech:
    if not _ANY_MARK.search(line):
        words = _words(line.split(), language)
        return Speech(words, bool(words))
    marked = _LINE_LANGUAGE.search(line)
    words = _words(said_tokens(line), marked[1] if marked else language)
    word_languages = {code for own in _WORD_LANGUAGE.findall(_CODE.sub(" ", line)) for code in re.split("[+&]", own)}
    return Speech(
        words=words,
        is_vocal=bool(words or _VOCAL.search(line)),
        language=language_code(marked[1]) if marked else None,
        word_languages=tuple(sorted(code and language_code(code) for code in word_languages)),
        overlaps_previous=bool(_OVERLAPS_PREVIOUS.search(line)),
        overlaps_next=bool(_OVERLAPS_NEXT.search(line)),
        has_interjection="&*" in line,
    )


def said_tokens(line: str) -> list[str]:
    """A line's tokens without its codes in brackets, and with its repeats written out."""
    said = _CODE.sub(" ", line)
    return (_with_repeats(said) if "[" in said else said).split()


def _words(tokens: list[str], language: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(token_reader(language), tokens)))


def _with_repeats(text: str) -> str:
    """Write out each `word [x 2]` and `<some words> [x 2]`, innermost first."""
    for _ in range(_MAX_NESTING):
        written = _REPEAT.sub(_repeated, _PLAIN_GROUP.sub(r" \1 ", text))
        if written == text:
            break
        text = written
    return _LONE_REPEAT.sub(f" {UNINTELLIGIBLE} ", text)  # something was repeated, and it is not clear what


def _repeated(match: re.Match[str]) -> str:
    group, word, times = match.groups()
    said = word if group is None else group
    if int(times) * len(said.split()) > MAX_REPEATED_WORDS:
        return f" {said} {UNINTELLIGIBLE} "
    return f" {said} " * int(times)
