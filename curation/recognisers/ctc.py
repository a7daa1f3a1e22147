"""Reading words off a CTC model's emissions, and timing given words by them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.emissions import BLANK, Emissions
from childes_aligned.curation.recognisers.protocol import Guess
from childes_aligned.curation.recognisers.spelling import Spelling

_NO_WORD = -1


def best_words(emissions: Emissions) -> list[Guess]:
    """Greedy decoding: the likeliest token of each frame, less blanks and repeats."""
    best = emissions.costs.argmin(axis=1).tolist()
    frame_ms = emissions.format.frame_ms
    words: list[Guess] = []
    inside_word = False
    for frame, number in enumerate(best):
        if number == BLANK:
            continue
        token = emissions.format.tokens[number]
        is_repeat = frame > 0 and number == best[frame - 1]
        end_s = (frame + 1) * frame_ms / 1000
        if not token.strip():
            inside_word = False
        elif inside_word and (is_repeat or not token.startswith(" ")):
            words[-1] = Guess(words[-1].text + ("" if is_repeat else token), words[-1].start_s, end_s)
        else:
            words.append(Guess(token.strip(), frame * frame_ms / 1000, end_s))
            inside_word = True
    return words


def force_align(words: Sequence[Guess], emissions: Emissions, spelling: Spelling) -> list[Guess]:
    """Time the words. Those with no tokens stay untimed; if there are more tokens than frames, none was said."""
    space = emissions.format.numbers.get(" ")
    tokens = []
    owners = []
    for number, word in enumerate(words):
        for part in spelling.words(word.text):
            spelt = emissions.format.spell(f" {part}")
            tokens += spelt
            owners += [_NO_WORD if token == space else number for token in spelt]
    if not tokens:
        return list(words)
    if tokens[0] == space:  # a model of letters writes a space after each word, and none before the first
        tokens = [*tokens[1:], tokens[0]]
        owners = [*owners[1:], _NO_WORD]
    path = _viterbi(emissions.costs, np.array(tokens), last_is_optional=tokens[-1] == space)
    if not len(path):
        return []
    frames = np.flatnonzero(path % 2 == 1)
    owner = np.array(owners)[path[frames] // 2]
    frame_ms = emissions.format.frame_ms
    timed = list(words)
    for number in np.unique(owner[owner != _NO_WORD]).tolist():
        own = frames[owner == number]
        timed[number] = Guess(words[number].text, own[0] * frame_ms / 1000, (own[-1] + 1) * frame_ms / 1000)
    return timed


@compiled
def _viterbi(costs: NDArray[np.uint8], tokens: NDArray[np.int64], last_is_optional: bool) -> NDArray[np.int64]:
    """The state at each frame: odd states are the tokens, and even ones the blanks between. Empty if none fits."""
    states = 2 * len(tokens) + 1
    totals = np.full(states, np.inf)
    totals[0] = 0
    steps = np.zeros((len(costs), states), np.uint8)
    for frame in range(len(costs)):
        for state in range(states - 1, -1, -1):
            is_token = state % 2 == 1
            may_skip_blank = is_token and state > 1 and tokens[state // 2] != tokens[state // 2 - 1]
            step = 0
            for back in range(1, 3 if may_skip_blank else min(state, 1) + 1):
                if totals[state - back] < totals[state - step]:
                    step = back
            steps[frame, state] = step
            totals[state] = totals[state - step] + costs[frame, tokens[state // 2] if is_token else BLANK]
    endings = 3 if last_is_optional else 2
    state = states - endings + int(np.argmin(totals[-endings:]))
    path = np.empty(len(costs) if totals[state] < np.inf else 0, np.int64)
    for frame in range(len(path) - 1, -1, -1):
        path[frame] = state
        state -= steps[frame, state]
    return path
