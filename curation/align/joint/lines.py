"""A transcript as the aligner sees it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.records import UNINTELLIGIBLE, Span, Speaker, Transcript

Integers = NDArray[np.int64]

MOST_WORDS = 400  # a longer line is no utterance, and matching it would take quadratic time
_MOST_LETTERS = 4000
_GROWN_MONTHS = 144
_CHILD_ROLES = {"target_child", "child", "sibling", "brother", "sister", "playmate", "boy", "girl"}


class Line(NamedTuple):
    speaker: str
    words: tuple[str, ...]
    bullet: Span | None = None
    marked_overlap: bool = False
    is_child: bool = False
    age_months: float | None = None

    @property
    def known_words(self) -> list[str]:
        return [word for word in self.words if word != UNINTELLIGIBLE]

    @property
    def letters(self) -> int:
        return sum(map(len, self.known_words))

    @property
    def unknowns(self) -> int:
        return self.words.count(UNINTELLIGIBLE)


def lines_of(transcript: Transcript, spelling: Spelling) -> dict[int, Line]:
    """The lines that can be timed, by their index in the transcript."""
    lines = {}
    is_overlapped = False
    for index, (code, _, speech, bullet) in enumerate(transcript.utterances):
        words = spelling.line(speech)
        if not 0 < len(words) <= MOST_WORDS or sum(map(len, words)) > _MOST_LETTERS:
            continue
        speaker = transcript.speakers.get(code, Speaker())
        months = age_in_months(speaker.age)
        lines[index] = Line(
            speaker=code,
            words=tuple(words),
            bullet=bullet if bullet and 0 <= bullet.start_ms < bullet.end_ms else None,
            marked_overlap=is_overlapped or speech.overlaps_previous,
            is_child=speaker.role.lower() in _CHILD_ROLES if months is None else months < _GROWN_MONTHS,
            age_months=months,
        )
        is_overlapped = speech.overlaps_next
    return lines


def speaker_numbers(lines: list[Line]) -> Integers:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(line.speaker, len(numbers)) for line in lines], np.int64)
