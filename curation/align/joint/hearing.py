"""What was heard, as tokens, as letters or as whole words, and how each of those can spell a line's text."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.emissions import STEPS_PER_NAT
from childes_aligned.curation.recognisers.top_tokens import WORD_START, TopTokens
from childes_aligned.metadata.records import Word

_EARLY_FRAMES = 3  # a recogniser may put a sound this far before a line, or after it
_LATE_FRAMES = 4
_ALIKE = ("aeiouy", "bpm", "dtn", "gkcq", "szcxj", "fvbp", "lrwy", "mn", "tk", "dg")
_ALIKE_GAIN = 0.5


class Events(NamedTuple):
    """What was heard, in order. Each event is one of several symbols, the strongest first."""

    times: Integers
    symbols: Integers
    strengths: Floats

    def before(self, starts: Integers) -> Integers:
        return np.searchsorted(self.times, starts - _EARLY_FRAMES)

    def through(self, ends: Integers) -> Integers:
        return np.searchsorted(self.times, ends + _LATE_FRAMES)


class Template(NamedTuple):
    """Where each symbol could stand in a text, sorted by symbol. Positions count the text's letters."""

    symbols: Integers
    firsts: Integers
    lasts: Integers  # exclusive
    gains: Floats
    letters: int


class Channel(Protocol):
    events: Events

    def spell(self, words: Sequence[str]) -> Template: ...


def _template(rows: list[tuple[int, int, int, float]], letters: int) -> Template:
    table = np.array(sorted(rows), np.float64).reshape(-1, 4)
    symbols, firsts, lasts = np.ascontiguousarray(table[:, :3].T, np.int64)
    return Template(symbols, firsts, lasts, table[:, 3].astype(np.float32), letters)


def _certain(times: Floats | Integers, symbols: Sequence[int]) -> Events:
    order = np.argsort(times, kind="stable")
    column = np.array(symbols, np.int64)[order, None]
    strengths = np.ones((len(column), 1), np.float32)
    return Events(np.rint(times[order]).astype(np.int64), column, strengths)


class Tokens:
    """A CTC model's tokens, in any way that they can spell the text. One that costs `deaf_nats` counts for nothing."""

    def __init__(self, emissions: TopTokens, deaf_nats: float) -> None:
        self._numbers = {token: number for number, token in enumerate(emissions.vocabulary) if token.strip()}
        self._longest = max(map(len, emissions.vocabulary))
        self._pieces: dict[str, list[tuple[int, int, int]]] = {}
        strengths = 1 - emissions.costs / np.float32(deaf_nats * STEPS_PER_NAT)
        times = (emissions.starts_ms.astype(np.int64) + emissions.frame_ms // 2) // FRAME_MS
        self.events = Events(times, emissions.tokens.astype(np.int64), strengths.astype(np.float32))

    def spell(self, words: Sequence[str]) -> Template:
        rows: list[tuple[int, int, int, float]] = []
        position = 0
        for word in words:
            rows += [(token, position + a, position + b, b - a) for token, a, b in self._pieces_of(word)]
            position += len(word)
        return _template(rows, position)

    def _pieces_of(self, word: str) -> list[tuple[int, int, int]]:
        if word not in self._pieces:
            self._pieces[word] = [
                (self._numbers[piece], first, last)
                for first in range(len(word))
                for last in range(first + 1, min(len(word), first + self._longest) + 1)
                for piece in (word[first:last], WORD_START + word[first:last])
                if piece in self._numbers
            ]
        return self._pieces[word]


class Letters:
    """A stream's letters, spread over the speech in each word. Letters that sound alike count for half."""

    def __init__(self, stream: Sequence[Word], speech: Floats) -> None:
        clock = np.concatenate([[0], np.cumsum(speech + 0.02, dtype=np.float64)])
        frames = np.arange(len(clock))
        lengths = np.array([len(word.text) for word in stream], np.int64)
        starts = np.repeat(np.interp([word.start_ms / FRAME_MS for word in stream], frames, clock), lengths)
        ends = np.repeat(np.interp([word.end_ms / FRAME_MS for word in stream], frames, clock), lengths)
        shares = np.array([(n + 0.5) / length for length in lengths.tolist() for n in range(length)])
        times = np.interp(starts + shares * (ends - starts), clock, frames)
        self.events = _certain(times, [ord(_plain(letter)) for word in stream for letter in word.text])
        self._alike: dict[str, dict[str, float]] = {}

    def spell(self, words: Sequence[str]) -> Template:
        text = "".join(words)
        rows = [
            (ord(heard), position, position + 1, gain)
            for position, letter in enumerate(text)
            for heard, gain in self._heard_as(letter).items()
        ]
        return _template(rows, len(text))

    def _heard_as(self, letter: str) -> dict[str, float]:
        if letter not in self._alike:
            alike = "".join(group for group in _ALIKE if _plain(letter) in group)
            self._alike[letter] = {**dict.fromkeys(alike, _ALIKE_GAIN), _plain(letter): 1.0}
        return self._alike[letter]


class WholeWords:
    """A stream's words, each at its first letter."""

    def __init__(self, stream: Sequence[Word]) -> None:
        self._numbers: dict[str, int] = {}
        symbols = [self._numbers.setdefault(word.text, len(self._numbers)) for word in stream]
        times = [min(word.start_ms + 100, (word.start_ms + word.end_ms) // 2) // FRAME_MS for word in stream]
        self.events = _certain(np.array(times, np.int64), symbols)

    def spell(self, words: Sequence[str]) -> Template:
        rows: list[tuple[int, int, int, float]] = []
        position = 0
        for word in words:
            if word in self._numbers:
                rows.append((self._numbers[word], position, position + len(word), len(word)))
            position += len(word)
        return _template(rows, position)


def _plain(letter: str) -> str:
    """Without its accent."""
    return unicodedata.normalize("NFD", letter)[0]
