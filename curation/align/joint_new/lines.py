"""A transcript as the aligner sees it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....metadata.records import Span

Integers = NDArray[np.int64]

UNKNOWN = "xxx"  # speech that has no transcription


class Line(NamedTuple):
    speaker: str
    words: tuple[str, ...]
    bullet: Span | None = None
    marked_overlap: bool = False
    is_child: bool = False
    age_months: float | None = None

    @property
    def known_words(self) -> list[str]:
        return [word for word in self.words if word != UNKNOWN]

    @property
    def letters(self) -> int:
        return sum(map(len, self.known_words))

    @property
    def unknowns(self) -> int:
        return self.words.count(UNKNOWN)


def speaker_numbers(lines: list[Line]) -> Integers:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(line.speaker, len(numbers)) for line in lines], np.int64)
