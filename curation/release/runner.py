"""Running the work on each recording, and making a release of the results."""

from collections.abc import Iterable

from childes_aligned.curation.release.results import Result
from childes_aligned.metadata.records import LeftOut


def sort_out(outcomes: Iterable[Result | LeftOut]) -> tuple[list[Result], list[LeftOut]]:
    """The results, and what gave none. Two files with one id, such as x.cha and x.CHA, are both left out."""
    results: dict[str, list[Result]] = {}
    skipped = []
    for outcome in outcomes:
        if isinstance(outcome, Result):
            results.setdefault(outcome.place.recording_id, []).append(outcome)
        else:
            skipped.append(outcome)
    twice = [LeftOut(n, "listed twice", "two transcripts have this id", True) for n, r in results.items() if len(r) > 1]
    return [found[0] for found in results.values() if len(found) == 1], skipped + twice
