"""Gathering each clip's candidates: in the places that a hint names, or anywhere."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.correlation import PER_MS
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.locate.coarse import HOP_MS, PATCH_SAMPLES, likeliest_places, patches
from childes_aligned.curation.locate.matching import Candidate, Query, examine
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import Span

_MOST_WINDOWS = 6  # of each clip, spread over it
_KEPT = 4  # places for each window, over all recordings
_SLACK_MS = 3 * HOP_MS  # around a place that the coarse search proposes


class Region(NamedTuple):
    """Where a clip may be."""

    recording: int  # its number in the library
    span: Span | None  # None: anywhere in it


class _Window(NamedTuple):
    clip: int
    start: int  # in the clip's samples


class _Look(NamedTuple):
    window: _Window
    starts: Span  # where in the recording the window may start


class Search:
    """After `candidates` has run, `failed` has the recordings that could not be searched."""

    def __init__(
        self, queries: Sequence[Query], files: Sequence[Path], regions: Mapping[int, Sequence[Region]], workers: Workers
    ) -> None:
        self.failed: dict[int, ChildesAlignedError] = {}
        self._queries = queries
        self._files = files
        self._regions = regions  # by clip; one that has none may be anywhere
        self._workers = workers

    def candidates(self) -> list[list[Candidate]]:
        work = []
        for number, looks in self._looks().items():
            queries = {look.window.clip: self._queries[look.window.clip] for look in looks}
            work.append((number, self._files[number], looks, queries))
        candidates: list[list[Candidate]] = [[] for _ in self._queries]
        for (number, *_), found in run_each(_examine_all, work, self._workers, Workload(self._files), label="Matching"):
            if isinstance(found, ChildesAlignedError):
                self.failed[number] = found
                continue
            for clip, candidate in found:
                candidates[clip].append(candidate)
        return [sorted(own) for own in candidates]

    def _looks(self) -> dict[int, list[_Look]]:
        """The places to compare closely in each recording: those that hints give, and those of a coarse search."""
        looks: dict[int, list[_Look]] = defaultdict(list)
        unplaced = []
        for clip, query in enumerate(self._queries):
            stride = math.ceil(len(query.windows) / _MOST_WINDOWS)
            windows = [_Window(clip, start) for start in query.windows[::stride]]
            for recording, span in self._regions.get(clip, ()):
                if span:
                    looks[recording] += [_Look(window, span) for window in windows]
            if clip not in self._regions or any(region.span is None for region in self._regions[clip]):
                unplaced += windows
        for recording, look in self._proposals(unplaced) if unplaced else ():
            looks[recording].append(look)
        return looks

    def _proposals(self, windows: Sequence[_Window]) -> Iterator[tuple[int, _Look]]:
        seen = set()
        scores, recordings, times = (array.tolist() for array in self._best_places(windows))
        for row, window in enumerate(windows):
            for score, recording, at_ms in zip(scores[row], recordings[row], times[row], strict=True):
                # A clip's windows mostly propose one place for the clip, which need be looked at only once.
                place = (window.clip, recording, (at_ms - window.start // PER_MS) // HOP_MS)
                if score > 0 and place not in seen:
                    seen.add(place)
                    yield recording, _Look(window, Span(at_ms - _SLACK_MS, at_ms + _SLACK_MS))

    def _best_places(self, windows: Sequence[_Window]) -> list[NDArray[Any]]:
        """The score, recording and time of the best few places, each as an array with a row for each window."""
        vectors = [patches(self._queries[clip].samples[start : start + PATCH_SAMPLES]) for clip, start in windows]
        allowed = {clip: {r.recording for r in own if r.span is None} for clip, own in self._regions.items()}
        every_clip_has_regions = len(self._regions) == len(self._queries)
        numbers = sorted(set().union(*allowed.values())) if every_clip_has_regions else range(len(self._files))
        work = [(number, self._files[number]) for number in numbers]
        scan = partial(_scan, np.concatenate(vectors))
        best: list[NDArray[Any]] = [np.zeros((len(windows), 0), kind) for kind in (float, int, int)]
        for (number, _), found in run_each(scan, work, self._workers, Workload(self._files), label="Searching"):
            if isinstance(found, ChildesAlignedError):
                self.failed[number] = found
                continue
            own_scores, own_times = found
            is_allowed = np.array([clip not in allowed or number in allowed[clip] for clip, _ in windows])
            own = (np.where(is_allowed[:, None], own_scores, -1), np.full_like(own_times, number), own_times)
            scores, recordings, times = (np.hstack(pair) for pair in zip(best, own, strict=True))
            # Ties are broken by place, so that the order in which the recordings finish makes no difference.
            order = np.lexsort((times, recordings, -scores), axis=1)[:, :_KEPT]
            best = [np.take_along_axis(array, order, 1) for array in (scores, recordings, times)]
        return best


def _scan(vectors: Floats, job: tuple[int, Path]) -> tuple[Floats, NDArray[np.int64]]:
    _, path = job
    with Recording(path) as recording:
        return likeliest_places(recording, vectors)


def _examine_all(job: tuple[int, Path, list[_Look], dict[int, Query]]) -> list[tuple[int, Candidate]]:
    number, path, looks, queries = job
    with Recording(path) as recording:
        return [(clip, examine(recording, number, queries[clip], start, starts)) for (clip, start), starts in looks]
