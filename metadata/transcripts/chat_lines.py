"""What was said on a CHAT line: with fillers, retraces and fragments, and without codes."""

import functools
import re
import unicodedata
from itertools import chain

from childes_aligned.metadata.records import UNINTELLIGIBLE, Speech

_UNTRANSCRIBED = frozenset({"xxx", "yyy", "www", "xx", "yy"})
MAX_REPEATS = 100

_PLAIN = re.compile(r"[a-z' ]*")
_REPEAT = re.compile(r"(<[^<>]*>|(?<![^\s<])[^\s<>\[\]]+)\s*\[x (\d{1,4})\]")
_CODE = re.compile(r"\[[^\[\]]*\]")
_OVERLAP_MARK = re.compile(r"[⌈⌉⌊⌋][2-9]?")
_UNSPOKEN = re.compile(r"\([^()]*\)")
_OVERLAPS_PREVIOUS = re.compile(r"\[<\d?\]|(?:^|\s)\+<|⌊")
_OVERLAPS_NEXT = re.compile(r"\[>\d?\]|⌈")
_ANY_MARK = re.compile(r"[\[<&⌈⌊]")
_VOCAL = re.compile(r"&=(?!0)|\[=!")
_PRECODE = re.compile(r"\[- ([a-z]{2,3})\]")
_NOT_SPEECH = ("&=", "&*", "&{", "&}", "+", "0", "∙", "#")


@functools.lru_cache(maxsize=1 << 16)
def speech_of(line: str) -> Speech:
    """Read a line of CHAT. Short lines repeat often, so the results are cached."""
    words = _spoken_words(line)
    if not _ANY_MARK.search(line):
        return Speech(words, bool(words))
    precode = _PRECODE.search(line)
    return Speech(
        words=words,
        is_vocal=bool(words or _VOCAL.search(line)),
        language=precode[1] if precode else None,
        overlaps_previous=bool(_OVERLAPS_PREVIOUS.search(line)),
        overlaps_next=bool(_OVERLAPS_NEXT.search(line)),
        has_interjection="&*" in line,
    )


def _spoken_words(line: str) -> tuple[str, ...]:
    if "[" in line:
        if "[x " in line:
            line = _REPEAT.sub(lambda match: f" {match[1]} " * min(int(match[2]), MAX_REPEATS), line)
        line = _CODE.sub(" ", line)
    return tuple(chain.from_iterable(map(_token_words, line.split())))


@functools.lru_cache(maxsize=1 << 16)
def _token_words(token: str) -> tuple[str, ...]:
    token = _OVERLAP_MARK.sub("", token).lower().replace("’", "'").lstrip('<‹“"°↑↓∆∇☺⁎⁇§∬')
    if token.startswith(_NOT_SPEECH):
        return ()
    word, _, form = token.partition("@")
    word = word.partition("$")[0]
    if not _PLAIN.fullmatch(word):
        # Letters in parentheses were not said. CA puts pauses, and words that it is unsure of, in parentheses.
        unsure = word.startswith("(") and word.rstrip(">").endswith(")") and word.count("(") == 1
        word = "".join(map(_letter, word if unsure else _UNSPOKEN.sub("", word)))
        if unsure and word.isdigit():
            return ()
    words = list(word) if form.rstrip(">") == "k" else word.split()
    return tuple(UNINTELLIGIBLE if word in _UNTRANSCRIBED else word for word in words if word.strip("' "))


def _letter(character: str) -> str:
    if character in "+_-↫,":
        return " "
    if character in "ˈˌːʔʕἡ":  # stress, length, glottal stops and laughter inside a word
        return ""
    return character if character == "'" or unicodedata.category(character)[0] in "LMN" else ""
