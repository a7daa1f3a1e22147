"""What a recogniser is. Adding one is a module with a `load(model)` and a row in `registry.FAMILIES`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from childes_aligned.builder.audio.arrays import Floats


class Guess(NamedTuple):
    """A recognised word, timed from the start of its audio if the recogniser can."""

    text: str
    start_s: float | None = None
    end_s: float | None = None


class Recogniser(Protocol):
    window_ms: int  # the longest audio that it should be given
    batch_size: int

    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        """The words in each piece of 16 kHz audio. Unless `timed`, it may save the work of timing them."""


def untimed(texts: Sequence[str]) -> list[list[Guess]]:
    return [[Guess(word) for word in text.split()] for text in texts]


def token_limit(audio: Sequence[Floats]) -> int:
    """More than anyone says in that time, so that only a decoder in a loop is stopped by it."""
    return 16 + 8 * max(map(len, audio)) // 16_000
