"""Scoring a clip at a place in a recording, and choosing among the places."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import signal

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.correlation import PER_MS, best_match, narrow
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import SAMPLE_RATE, Span

WINDOW = 250 * PER_MS
MAX_CLIP_MS = 120_000
MATCHED_SCORE = 0.85
MATCHED_LEAD = 0.05  # over the best window of any other source
_VOICED_DB = 20  # below the clip's loudest window
_FOREIGN_WINDOW = 0.3
_ONE_SOURCE_MS = 10_000
_SURE_WINDOW = 0.98
_AGREEING_WINDOWS = 3


class MatchKind(StrEnum):
    LOCATED = "located"
    MATCHED = "matched"
    MATCHED_PROBABLE = "matched_probable"
    UNMATCHED = "unmatched"


class Query(NamedTuple):
    """A clip at 8 kHz, with the starts of its voiced windows, which overlap by half."""

    samples: Floats
    windows: list[int]
    bandwidth_hz: int

    @property
    def duration_ms(self) -> int:
        return round(len(self.samples) / PER_MS)


class Candidate(NamedTuple):
    recording: int
    offset_ms: float  # of the clip's first sample
    window_score: float  # of its best window
    agreeing: int  # windows that match at this same offset
    score: float  # of the whole clip
    spliced: bool  # one of its voiced windows is not there


def read_query(path: Path) -> Query:
    with Recording(path) as recording:
        if not WINDOW // PER_MS <= recording.duration_ms <= MAX_CLIP_MS:
            raise InputError(
                f"{path} lasts {recording.duration_ms} ms. A clip must last from 250 ms to {MAX_CLIP_MS // 1000} s."
            )
        wide = recording.read(Span(0, recording.duration_ms))
    samples = narrow(wide)
    starts = [*range(0, len(samples) - WINDOW, WINDOW // 2), len(samples) - WINDOW]
    energies = np.array([samples[at : at + WINDOW].var() for at in starts])
    if not energies.max():
        raise InputError(f"{path} is silent.")
    hz, power = signal.welch(wide, SAMPLE_RATE, nperseg=512)
    voiced = [
        at for at, energy in zip(starts, energies, strict=True) if energy > energies.max() * 10 ** (-_VOICED_DB / 10)
    ]
    return Query(samples, voiced, int(hz[power > power.max() * 1e-6].max()))


def examine(recording: Recording, number: int, query: Query, window: int, starts: Span) -> Candidate:
    """Find one of the clip's windows where it may start, then score all of the clip at the offset that this gives."""
    before = -(-window // PER_MS)
    low = starts.start_ms - before
    wide = recording.read(Span(low, starts.end_ms + query.duration_ms + 2), exact=False)
    inside = slice(before * PER_MS, (before + starts.duration_ms) * PER_MS + WINDOW)
    # Half a sample at 8 kHz is enough to spoil the score of a high voice, so both phases are tried.
    regions = [narrow(wide), narrow(wide[1:])]
    found = [best_match(query.samples[window : window + WINDOW], region[inside]) for region in regions]
    phase = int(found[1][1] > found[0][1])
    at = inside.start + found[phase][0] - window
    there = regions[phase][at : at + len(query.samples)]
    scores = [_likeness(query.samples[w : w + WINDOW], there[w : w + WINDOW]) for w in query.windows]
    agreeing, whole = sum(score >= MATCHED_SCORE for score in scores), _likeness(query.samples, there)
    return Candidate(
        number, low + (at + phase / 2) / PER_MS, max(scores), agreeing, whole, min(scores) < _FOREIGN_WINDOW
    )


def choose(candidates: Sequence[Candidate]) -> tuple[MatchKind, Candidate] | None:
    """`matched` if one source's best window clearly wins; `matched_probable` if the whole clip prefers it too.

    A quarter second of a steady vowel can match a stranger's, so a lone window counts only if it is nearly perfect.
    """
    sure = [
        c
        for c in candidates
        if c.agreeing >= _AGREEING_WINDOWS or c.window_score >= _SURE_WINDOW or c.score >= MATCHED_SCORE
    ]
    if not sure:
        return None
    best, whole = max(sure, key=lambda c: c.window_score), max(sure, key=lambda c: c.score)
    others = [
        c for c in candidates if c.recording != best.recording or abs(c.offset_ms - best.offset_ms) > _ONE_SOURCE_MS
    ]
    own = max((c for c in sure if c not in others), key=lambda c: c.score)
    if best.window_score >= max([MATCHED_SCORE, *(c.window_score + MATCHED_LEAD for c in others)]):
        return MatchKind.MATCHED, own
    # The pieces of a splice can all match perfectly, and then which has the best window is chance.
    if whole.window_score >= max(MATCHED_SCORE, best.window_score - MATCHED_LEAD):
        return MatchKind.MATCHED_PROBABLE, whole
    return None


def _likeness(a: Floats, b: Floats) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))
