"""How much of a line's text was heard between two times: as tokens, as letters or as whole words."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.compiled import compiled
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


class Matches(NamedTuple):
    """For each span. The other columns mean nothing where no letter was found."""

    found: Floats  # how many letters of the text were heard in order
    first_position: Integers  # in the text, of the first thing that was heard
    first_time: Integers
    last_position: Integers  # where the last thing that was heard starts
    last_time: Integers


def matches(events: Events, template: Template, starts: Integers, ends: Integers, part: range | None = None) -> Matches:
    """What was heard of the text, or of a part of it, in each span. Spans are sorted."""
    part = part or range(template.letters)
    return _matches(events, template, events.before(starts), events.through(ends), part.start, part.stop)


@compiled
def first_row(template: Template, symbol: int) -> int:
    """A binary search, which numba compiles far sooner than it does NumPy's."""
    low = 0
    high = len(template.symbols)
    while low < high:
        middle = (low + high) // 2
        if template.symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return low


class _Arc(NamedTuple):
    """An event that can be read as the letters from `source` to `target`."""

    source: int
    target: int
    gain: float
    time: int


@compiled
def _arcs(
    events: Events, template: Template, low: int, high: int, first: int, last: int
) -> tuple[list[_Arc], list[int]]:
    """Those of the events from `low` to `high` for the letters from `first` to `last`, and where each event's begin."""
    offsets = [0]
    arcs = []
    for event in range(low, high):
        for rank in range(events.symbols.shape[1]):
            if events.strengths[event, rank] <= 0:
                break
            row = first_row(template, events.symbols[event, rank])
            while row < len(template.symbols) and template.symbols[row] == events.symbols[event, rank]:
                source = max(template.firsts[row], first)
                target = min(template.lasts[row], last)
                if source < target:
                    share = (target - source) / (template.lasts[row] - template.firsts[row])
                    gain = share * template.gains[row] * events.strengths[event, rank]
                    arcs.append(_Arc(source - first, target - first, gain, events.times[event]))
                row += 1
        offsets.append(len(arcs))
    return arcs, offsets


@compiled
def _matches(events: Events, template: Template, lows: Integers, highs: Integers, first: int, last: int) -> Matches:
    """A weighted longest common subsequence. Spans that start together share one run through the events."""
    columns = np.zeros((4, len(lows)), np.int64)
    result = Matches(np.zeros(len(lows), np.float32), columns[0], columns[1], columns[2], columns[3])
    if len(lows) == 0 or last <= first:
        return result
    base = lows.min()
    arcs, offsets = _arcs(events, template, base, highs.max(), first, last)
    # For the best path up to each position in the text: its gain, its first arc and its last.
    best = np.zeros(last - first + 1)
    first_arcs = np.zeros(len(best), np.int64)
    last_arcs = np.zeros(len(best), np.int64)
    gains = np.zeros(len(arcs))
    origins = np.zeros(len(arcs), np.int64)
    event = -1
    for span in range(len(lows)):
        if span == 0 or lows[span] != lows[span - 1] or highs[span] < event:
            best[:] = 0
            event = lows[span]
        while event < highs[span]:
            # An event is used once, so all its arcs start from the paths as they were before it.
            for arc in range(offsets[event - base], offsets[event - base + 1]):
                source = arcs[arc].source
                gains[arc] = best[source] + arcs[arc].gain
                origins[arc] = first_arcs[source] if best[source] > 0 else arc
            for arc in range(offsets[event - base], offsets[event - base + 1]):
                position = arcs[arc].target
                while position < len(best) and best[position] < gains[arc]:
                    best[position] = gains[arc]
                    first_arcs[position] = origins[arc]
                    last_arcs[position] = arc
                    position += 1
            event += 1
        if best[-1] > 0:
            result.found[span] = best[-1]
            result.first_position[span] = first + arcs[first_arcs[-1]].source
            result.first_time[span] = arcs[first_arcs[-1]].time
            result.last_position[span] = first + arcs[last_arcs[-1]].source
            result.last_time[span] = arcs[last_arcs[-1]].time
    return result
