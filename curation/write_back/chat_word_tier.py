"""CHAT's %wor tier, which repeats a line's words with a bullet after each."""

import re
import unicodedata
from collections.abc import Sequence

from childes_aligned.metadata.records import Span, Word
from childes_aligned.metadata.transcripts.chat_lines import said_tokens
from childes_aligned.metadata.transcripts.chat_words import words_of_token

_TERMINATOR = re.compile(r'(?:^|\s)([.?!]|\+(?:\.\.[.?]|!\?|//?[.?]|"/?\.|\.))(?:\s+\[\+[^\[\]]*\])*$')
_LANGUAGE = re.compile(r"\[- ?[a-z]{2,3}\]")
_SEPARATORS = (",", "„", "‡")
_NOT_ON_THE_TIER = re.compile(r"\W*(?:xxx|yyy|www)\W*|[<‹“]*&(?!-).*")  # untranscribed speech, fragments and non-words
_NOT_OF_THE_WORD = re.compile(r"[@$].*|↫[^↫]*↫|[⌈⌉⌊⌋]\d?|[ˈˌː]")


def word_tier(text: str, language: str, words: Sequence[Word], bullet: Span) -> str | None:
    """The tier's content, or None if the line has no word for it or `words` are not this line's."""
    tokens = said_tokens(text)
    counts = [len(words_of_token(token, language)) for token in tokens]
    if not words or sum(counts) != len(words):
        return None
    items: list[str] = []
    first = 0
    for token, count in zip(tokens, counts, strict=True):
        own = words[first : first + count]
        first += count
        if token in _SEPARATORS and items:
            items.append(token)
        elif own and not _NOT_ON_THE_TIER.fullmatch(token) and (word := plain_word(token)):
            start_ms = max(own[0].start_ms, bullet.start_ms)
            end_ms = min(own[-1].end_ms, bullet.end_ms)
            items.append(f"{word} {bullet_text(Span(start_ms, end_ms))}" if start_ms < end_ms else word)
    if not items:
        return None
    return " ".join([*_LANGUAGE.findall(text)[:1], *items, terminator_of(text) or "."])


def bullet_text(span: Span) -> str:
    return f"\x15{span.start_ms}_{span.end_ms}\x15"


def terminator_of(text: str) -> str | None:
    match = _TERMINATOR.search(text)
    return match[1] if match else None


def plain_word(token: str) -> str:
    """A token without its markers and punctuation, in its own letter case."""
    token = _NOT_OF_THE_WORD.sub("", token.replace("’", "'"))
    kept = (character for character in token if character in "'+_-" or unicodedata.category(character)[0] in "LMN")
    return re.sub(r"([+_-])[+_-]+", r"\1", "".join(kept)).strip("+_-")
