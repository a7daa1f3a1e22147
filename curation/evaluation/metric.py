"""Bounded WER: each clip's errors are capped at its length, so that one runaway transcript cannot swamp the rest."""

from collections.abc import Iterable
from pathlib import Path

from childes_aligned.curation.recognisers.word_errors import Errors

BOUNDED_WER = str(Path(__file__).with_name("bounded_wer"))  # for `evaluate.load`


def bounded_wer(clips: Iterable[Errors]) -> float | None:
    counts = [(min(errors.total, errors.words), errors.words) for errors in clips]
    words = sum(words for _, words in counts)
    return sum(errors for errors, _ in counts) / words if words else None
