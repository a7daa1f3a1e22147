"""The tiers that go with a speaker's own: words, phones, and marks on the lines that have no times."""

from collections.abc import Iterable

from childes_aligned.curation.write_back.layout import UNRESOLVED_LABEL, inside
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.transcripts.tiers import PHONES, UNRESOLVED, WORDS


def added_tiers(lines: Iterable[tuple[Span, Timing]]) -> dict[str, list[Word]]:
    """By the ending of their names, and only those that are not empty. Each line comes with its place on the tier."""
    tiers: dict[str, list[Word]] = {WORDS: [], PHONES: [], UNRESOLVED: []}
    for span, timing in sorted(lines, key=lambda line: line[0]):
        tiers[WORDS] += inside(span, timing.words)
        tiers[PHONES] += inside(span, timing.phones)
        if timing.span is None:
            tiers[UNRESOLVED].append(Word(UNRESOLVED_LABEL, *span))
    return {ending: pieces for ending, pieces in tiers.items() if pieces}
