"""Counting a recogniser's errors against a reference."""

from typing import NamedTuple

import jiwer

from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, Language


class Errors(NamedTuple):
    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def count_errors(reference: str, heard: str, language: Language = DEFAULT_LANGUAGE) -> Errors:
    spelling = Spelling(language)
    said = spelling.words(reference)
    got = spelling.in_context_of(said).words(heard)
    # Recognisers leave fillers out, so they count only where they are all that was said.
    if not language.fillers.issuperset(said):
        said = [word for word in said if word not in language.fillers]
        got = [word for word in got if word not in language.fillers]
    counts = jiwer.process_words(" ".join(said), " ".join(got))
    return Errors(len(said), counts.substitutions, counts.deletions, counts.insertions)
