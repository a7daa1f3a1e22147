"""The emissions of a CTC model over word pieces, kept small: its likeliest tokens at each frame that it heard."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.recognisers.emissions import STEPS_PER_NAT
from childes_aligned.metadata.records import Word

BLANK = ""
WORD_START = " "
KEPT_TOKENS = 32


@dataclass(frozen=True)
class TopTokens:
    vocabulary: tuple[str, ...]  # a token that starts a word starts with a space, and the blank is empty
    frame_ms: int
    starts_ms: NDArray[np.int32]  # of each frame; silence that was skipped has none
    tokens: NDArray[np.uint16]  # (frames, KEPT_TOKENS), the likeliest first
    costs: NDArray[np.uint8]  # minus the log of each one's probability, in steps

    @classmethod
    def joined(cls, parts: Sequence["TopTokens"]) -> "TopTokens":
        return cls(
            parts[0].vocabulary,
            parts[0].frame_ms,
            np.concatenate([part.starts_ms for part in parts]),
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.costs for part in parts]),
        )

    @classmethod
    def load(cls, path: Path) -> "TopTokens":
        with np.load(path) as file:
            vocabulary = tuple(file["vocabulary"].tolist())
            return cls(vocabulary, int(file["frame_ms"]), file["starts_ms"], file["tokens"], file["costs"])

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **vars(self))

    def words(self, blank_penalty: float = 0) -> list[Word]:
        """The greedy reading. A penalty on the blank, in nats, brings out what the model only half heard."""
        is_blank = np.array([token == BLANK for token in self.vocabulary])
        costs = self.costs + is_blank[self.tokens] * np.float32(blank_penalty * STEPS_PER_NAT)
        best = np.take_along_axis(self.tokens, costs.argmin(axis=1)[:, None], axis=1)[:, 0]
        longest_pause_ms = 8 * self.frame_ms  # inside a word
        words: list[Word] = []
        for frame in np.flatnonzero(~is_blank[best]).tolist():
            token = self.vocabulary[best[frame]]
            start = int(self.starts_ms[frame])
            if frame and best[frame] == best[frame - 1]:
                words[-1] = words[-1]._replace(end_ms=min(start, words[-1].end_ms) + self.frame_ms)
            elif token.startswith(WORD_START) or not words or start - words[-1].end_ms > longest_pause_ms:
                words.append(Word(token.strip(), start, start + self.frame_ms))
            else:
                words[-1] = Word(words[-1].text + token, words[-1].start_ms, start + self.frame_ms)
        return [word for word in words if word.text]
