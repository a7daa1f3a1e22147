"""A CTC model's emissions: for each frame of audio, the probability of each of its tokens."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.metadata.records import Span

BLANK = 0  # the number of the token that stands for no output
STEPS_PER_NAT = 8
_FLOOR_NATS = 12  # all that is rarer than this is stored alike, which makes the stored form small


@dataclass(frozen=True)
class EmissionFormat:
    """What a model's emissions are over.

    The first token is the blank, written "". A space in a token starts a word, so a model of letters has " " as a
    token of its own, and a model of word pieces has tokens such as " the".
    """

    tokens: tuple[str, ...]
    frame_ms: int

    def spell(self, text: str) -> list[int]:
        """The numbers of the tokens that write a text, longest first.

        A letter that has no token is romanised, so an English model spells été as ete. Other characters are left out.
        """
        text = "".join(letter if letter in self._letters else anyascii(letter).lower() for letter in text)
        numbers = []
        start = 0
        while start < len(text):
            ends = range(min(len(text), start + self._longest_token), start, -1)
            end = next((end for end in ends if text[start:end] in self.numbers), None)
            if end is not None:
                numbers.append(self.numbers[text[start:end]])
            start = end or start + 1
        return numbers

    @cached_property
    def _letters(self) -> set[str]:
        return set("".join(self.tokens))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def _longest_token(self) -> int:
        return max(map(len, self.tokens))


@dataclass(frozen=True)
class Emissions:
    format: EmissionFormat
    costs: NDArray[np.uint8]  # (frames, tokens): minus the log probability, in steps of 1 / STEPS_PER_NAT

    @classmethod
    def from_probabilities(cls, format: EmissionFormat, probabilities: Floats) -> "Emissions":
        costs = -STEPS_PER_NAT * np.log(np.clip(probabilities, np.exp(-_FLOOR_NATS), 1))
        return cls(format, np.rint(costs).astype(np.uint8))

    @classmethod
    def of_silence(cls, format: EmissionFormat, duration_ms: int) -> "Emissions":
        costs = np.full((duration_ms // format.frame_ms, len(format.tokens)), _FLOOR_NATS * STEPS_PER_NAT, np.uint8)
        costs[:, BLANK] = 0
        return cls(format, costs)

    @property
    def log_probabilities(self) -> Floats:
        return self.costs.astype(np.float32) / np.float32(-STEPS_PER_NAT)

    def during(self, span: Span) -> "Emissions":
        """A view of the frames in a span."""
        frame_ms = self.format.frame_ms
        return Emissions(self.format, self.costs[span.start_ms // frame_ms : span.end_ms // frame_ms])

    def fill(self, span: Span, part: "Emissions") -> None:
        """Copy in the emissions of one span. The span need not end on a frame's edge."""
        target = self.during(span).costs
        count = min(len(target), len(part.costs))
        target[:count] = part.costs[:count]
