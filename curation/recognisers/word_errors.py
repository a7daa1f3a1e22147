"""Counting a recogniser's errors against a reference."""

from typing import NamedTuple

import jiwer

from childes_aligned.curation.recognisers.spelling import comparable, without_fillers


class Errors(NamedTuple):
    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def count_errors(reference: str, heard: str) -> Errors:
    said = comparable(reference)
    said, got = without_fillers(said, comparable(heard, f" {' '.join(said)} "))
    counts = jiwer.process_words(" ".join(said), " ".join(got))
    return Errors(len(said), counts.substitutions, counts.deletions, counts.insertions)
