"""CTC letter posteriors, one row for each 20 ms: reading words off them, and timing given words by them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.protocol import Guess
from childes_aligned.curation.recognisers.spelling import comparable

FRAME_MS, FRAME_SAMPLES = 20, 320
SYMBOLS = "_ 'abcdefghijklmnopqrstuvwxyz"
BLANK, SPACE = 0, 1
STEPS_PER_NAT = 8
_FLOOR_NATS = 12  # rarer than this is all one, which makes the stored form small

Letters = NDArray[np.uint8]  # minus the log of each symbol's probability, in steps


def quantised(probabilities: Floats) -> Letters:
    return np.asarray(np.rint(-STEPS_PER_NAT * np.log(np.clip(probabilities, np.exp(-_FLOOR_NATS), 1))), np.uint8)


def silence(frames: int) -> Letters:
    return np.tile(quantised(np.eye(len(SYMBOLS), dtype=np.float32)[BLANK]), (frames, 1))


def spelling(word: str) -> list[int]:
    return [SYMBOLS.index(letter) for letter in word if letter in SYMBOLS[2:]]


def best_words(letters: Letters) -> list[Guess]:
    best = letters.argmin(axis=1)
    words: list[Guess] = []
    inside = False
    for frame in np.flatnonzero(best != BLANK).tolist():
        start, end = frame * FRAME_MS / 1000, (frame + 1) * FRAME_MS / 1000
        if best[frame] != SPACE:
            text, first, _ = words.pop() if inside else ("", start, end)
            repeat = inside and best[frame] == best[frame - 1]
            words.append(Guess(text if repeat else text + SYMBOLS[best[frame]], first, end))
        inside = best[frame] != SPACE
    return words


def force_align(words: Sequence[Guess], letters: Letters) -> list[Guess]:
    """Time the words. Those with no letters stay untimed; if there are more letters than frames, none was said."""
    symbols, owners = [], []
    for number, word in enumerate(words):
        for part in comparable(word.text):
            spelt = spelling(part)
            symbols += [*spelt, SPACE]
            owners += [number] * len(spelt) + [-1]
    if not symbols:
        return list(words)
    path = _viterbi(letters, np.array(symbols))
    if not len(path):
        return []
    frames = np.flatnonzero(path % 2 == 1)
    owner = np.array(owners)[path[frames] // 2]
    timed = list(words)
    for number in np.unique(owner[owner >= 0]).tolist():
        own = frames[owner == number]
        timed[number] = Guess(words[number].text, own[0] * FRAME_MS / 1000, (own[-1] + 1) * FRAME_MS / 1000)
    return timed


@compiled
def _viterbi(letters: Letters, symbols: NDArray[np.int64]) -> NDArray[np.int64]:
    """The state at each frame: odd states are the symbols, even ones the blanks between. Empty if none fits."""
    states = 2 * len(symbols) + 1
    costs = np.full(states, np.inf)
    costs[0] = 0
    steps = np.zeros((len(letters), states), np.uint8)
    for frame in range(len(letters)):
        for state in range(states - 1, -1, -1):
            reach = 2 if state % 2 and state > 1 and symbols[state // 2] != symbols[state // 2 - 1] else min(state, 1)
            for step in range(1, reach + 1):
                if costs[state - step] < costs[state - steps[frame, state]]:
                    steps[frame, state] = step
            costs[state] = (
                costs[state - steps[frame, state]] + letters[frame, symbols[state // 2] if state % 2 else BLANK]
            )
    state = states - 3 + int(np.argmin(costs[-3:]))  # the last space need not be heard
    path = np.empty(len(letters) if costs[state] < np.inf else 0, np.int64)
    for frame in range(len(path) - 1, -1, -1):
        path[frame] = state
        state -= steps[frame, state]
    return path
