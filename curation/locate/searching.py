"""Gathering each clip's candidates: in the places that a hint names, or anywhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.correlation import PER_MS
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.curation.locate.coarse import HOP_MS, PATCH_SAMPLES, likeliest_places, patches
from childes_aligned.curation.locate.matching import Candidate, Query, examine
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import Span

_MOST_WINDOWS = 6  # of each clip, spread over it
_KEPT = 4  # places for each window, over all recordings
_Look = tuple[int, int, Span]  # a clip, one of its windows, and where that may start

Hints = Mapping[int, Sequence[tuple[int, Span | None]]]  # for a clip: recordings, whole or in part


def search(
    queries: Sequence[Query], files: Sequence[Path], hints: Hints, jobs: int | None
) -> tuple[list[list[Candidate]], dict[int, ChildesAlignedError]]:
    """Each clip's candidates, and the recordings that could not be searched."""
    looks: dict[int, list[_Look]] = defaultdict(list)
    wanted = []
    for number, query in enumerate(queries):
        windows = query.windows[:: -(-len(query.windows) // _MOST_WINDOWS)]
        for recording, span in hints.get(number, ()):
            looks[recording] += [(number, window, span) for window in windows if span]
        if number not in hints or any(span is None for _, span in hints[number]):
            wanted += [(number, window) for window in windows]
    failed: dict[int, ChildesAlignedError] = {}
    for recording, look in _proposals(queries, files, hints, wanted, failed, jobs):
        looks[recording].append(look)
    work = [(n, files[n], own, {clip: queries[clip] for clip, _, _ in own}) for n, own in looks.items() if own]
    candidates: list[list[Candidate]] = [[] for _ in queries]
    for (number, *_), found in run_each(_examine_all, work, jobs=jobs, label="Matching"):
        if isinstance(found, ChildesAlignedError):
            failed[number] = found
        else:
            for clip, candidate in found:
                candidates[clip].append(candidate)
    return [sorted(own) for own in candidates], failed


def _proposals(
    queries: Sequence[Query],
    files: Sequence[Path],
    hints: Hints,
    wanted: Sequence[tuple[int, int]],
    failed: dict[int, ChildesAlignedError],
    jobs: int | None,
) -> list[tuple[int, _Look]]:
    if not wanted:
        return []
    vectors = np.concatenate(
        [patches(queries[clip].samples[window : window + PATCH_SAMPLES]) for clip, window in wanted]
    )
    whole = {clip: {number for number, span in own if span is None} for clip, own in hints.items()}
    scores, places = np.full((len(wanted), 0), -1.0), np.zeros((len(wanted), 0, 2), np.int64)
    searched = sorted(set().union(*whole.values())) if len(hints) == len(queries) else range(len(files))
    for (number, _), found in run_each(
        partial(_scan, vectors), [(n, files[n]) for n in searched], jobs=jobs, label="Searching"
    ):
        if isinstance(found, ChildesAlignedError):
            failed[number] = found
            continue
        allowed = np.array([clip not in whole or number in whole[clip] for clip, _ in wanted])
        scores = np.hstack([scores, np.where(allowed[:, None], found[0], -1)])
        places = np.hstack([places, np.stack([np.full_like(found[1], number), found[1]], axis=2)])
        best = np.lexsort((places[:, :, 1], places[:, :, 0], -scores), axis=1)[
            :, :_KEPT
        ]  # whatever order they finish in
        scores, places = np.take_along_axis(scores, best, 1), np.take_along_axis(places, best[:, :, None], 1)
    proposals, seen = [], set()
    for (clip, window), own, where in zip(wanted, scores.tolist(), places.tolist(), strict=True):
        for score, (number, at_ms) in zip(own, where, strict=True):
            offset = (clip, number, (at_ms - window // PER_MS) // HOP_MS)  # a clip's windows mostly propose one place
            if score > 0 and offset not in seen:
                seen.add(offset)
                proposals.append((number, (clip, window, Span(at_ms - 3 * HOP_MS, at_ms + 3 * HOP_MS))))
    return proposals


def _scan(vectors: Floats, job: tuple[int, Path]) -> tuple[Floats, NDArray[np.int64]]:
    with Recording(job[1]) as recording:
        return likeliest_places(recording, vectors)


def _examine_all(job: tuple[int, Path, list[_Look], dict[int, Query]]) -> list[tuple[int, Candidate]]:
    number, path, looks, queries = job
    with Recording(path) as recording:
        return [(clip, examine(recording, number, queries[clip], window, span)) for clip, window, span in looks]
