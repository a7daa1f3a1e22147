"""What a recogniser is. Adding one is a module in `models` and a row in `registry.FAMILIES`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.emissions import EmissionFormat, Emissions
from childes_aligned.curation.recognisers.precision import Precision
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import SAMPLE_RATE


class Guess(NamedTuple):
    """A recognised word, timed from the start of its audio if the recogniser can."""

    text: str
    start_s: float | None = None
    end_s: float | None = None


class Recogniser(ABC):
    """A loaded model. Its class is called with the model's source (a Hub id or a path) and the language to hear."""

    window_ms: int  # the longest audio that it should be given
    batch_size: int
    emission_format: EmissionFormat | None = None  # set by a CTC model, which then also implements `emit`
    token_frame_ms = 0  # set by a CTC model over word pieces, which then implements `top_tokens`

    @property
    def precision(self) -> Precision:
        from childes_aligned.curation.recognisers.models import machine  # it imports torch

        return machine.float_precision()

    @abstractmethod
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        """The words in each piece of 16 kHz audio. Unless `timed`, it may save the work of timing them."""

    def emit(self, audio: Floats) -> Emissions:
        """The emissions for one piece of 16 kHz audio."""
        raise NotImplementedError(f"{type(self).__name__} has no emissions.")

    def top_tokens(self, audio: Floats) -> TopTokens:
        """One frame for each `token_frame_ms` of a piece of 16 kHz audio."""
        raise NotImplementedError(f"{type(self).__name__} has no word pieces.")


def untimed(texts: Sequence[str]) -> list[list[Guess]]:
    return [[Guess(word) for word in text.split()] for text in texts]


def token_limit(audio: Sequence[Floats]) -> int:
    """More than anyone says in that time, so that only a decoder in a loop is stopped by it."""
    return 16 + 8 * max(map(len, audio)) // SAMPLE_RATE
