"""What was said on a CHAT line: with fillers, retraces and fragments, and without codes."""

import functools
import re
import unicodedata

UNINTELLIGIBLE = frozenset({"xxx", "yyy", "www", "xx", "yy"})
MAX_REPEATS = 100

_PLAIN = re.compile(r"[a-z' ]*")
_REPEAT = re.compile(r"(<[^<>]*>|(?<![^\s<])[^\s<>\[\]]+)\s*\[x (\d{1,4})\]")
_CODE = re.compile(r"\[[^\[\]]*\]")
_OVERLAP_MARK = re.compile(r"[⌈⌉⌊⌋][2-9]?")
_UNSPOKEN = re.compile(r"\([^()]*\)")
_OVERLAP = re.compile(r"\[[<>]\d?\]|(?:^|\s)\+<|[⌈⌊]|&\*")
_VOCAL = re.compile(r"&=(?!0)|\[=!")
_PRECODE = re.compile(r"\[- ([a-z]{2,3})\]")
_NOT_SPEECH = ("&=", "&*", "&{", "&}", "+", "0", "∙", "#")


def spoken_words(line: str) -> list[str]:
    """The words of a line in lower case. Each stretch of speech that has no transcription is `xxx`."""
    if "[" in line:
        if "[x " in line:
            line = _REPEAT.sub(lambda match: f" {match[1]} " * min(int(match[2]), MAX_REPEATS), line)
        line = _CODE.sub(" ", line)
    return [word for token in line.split() for word in _token_words(token)]


def is_vocal(line: str) -> bool:
    """Whether the speaker makes any sound: words, babble, a laugh or a cry, as against a silent action."""
    return bool(spoken_words(line) or _VOCAL.search(line))


def marks_overlap(line: str) -> bool:
    return _OVERLAP.search(line) is not None


def language_of(line: str) -> str | None:
    """The language of a line that is marked as not in the transcript's main one."""
    return match[1] if (match := _PRECODE.search(line)) else None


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
    return tuple("xxx" if word in UNINTELLIGIBLE else word for word in words if word.strip("' "))


def _letter(character: str) -> str:
    if character in "+_-↫,":
        return " "
    if character in "ˈˌːʔʕἡ":  # stress, length, glottal stops and laughter inside a word
        return ""
    return character if character == "'" or unicodedata.category(character)[0] in "LMN" else ""
