"""Finding recordings that are copies of each other, even in another encoding or with their ends trimmed.

A landmark is the time and frequency of a peak in the spectrogram. There is about one a second, in a recording's first
and last minutes, so they hold no speech. Three neighbours make a key that does not depend on where the file starts,
and sorting all the keys brings copies together without comparing every pair.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.records import SAMPLE_RATE, Span

_STRETCH_MS = 60_000
_RATE = 4000
_WINDOW = 256
_HOP = 32
_HOP_MS = 1000 * _HOP // _RATE
_BAND = slice(13, 116)  # the bins from 200 to 1,800 Hz
_APART_MS = 400  # a landmark is the strongest peak this far to either side
_LEAST_PROMINENCE = 4  # in power, over the stretch's quiet moments
_LANDMARK = np.dtype([("ms", "<u4"), ("bin", "u1")])

_TRIPLES = ((1, 2), (1, 3), (2, 3))  # which later landmarks make a key with each one
_KEY_STEP_MS = 40
_KEY_NEIGHBOURS = 3  # how many others with the same key each one is paired with
_SAME_MS = 3 * _HOP_MS
_LEAST_SHARED = 4
_LEAST_SHARE = 0.5  # of the landmarks in the stretch that both recordings cover
_LEAST_OVERLAP_MS = 15_000  # or half of the shorter recording


class Landmarks(NamedTuple):
    duration_ms: int
    peaks: bytes

    @property
    def times(self) -> NDArray[np.int64]:
        return np.frombuffer(self.peaks, _LANDMARK)["ms"].astype(np.int64)

    @property
    def bins(self) -> NDArray[np.int64]:
        return np.frombuffer(self.peaks, _LANDMARK)["bin"].astype(np.int64)


def take_landmarks(recording: Recording) -> bytes:
    window = np.hanning(_WINDOW).astype(np.float32)
    reach = _APART_MS // _HOP_MS
    landmarks: list[tuple[int, int]] = []
    for stretch in _stretches(recording.duration_ms):
        samples = soxr.resample(recording.read(stretch, exact=False), SAMPLE_RATE, _RATE, "LQ")
        if len(samples) < _WINDOW:
            continue
        power = np.abs(np.fft.rfft(sliding_window_view(samples, _WINDOW)[::_HOP] * window)[:, _BAND]) ** 2
        strongest = power.max(axis=1)
        is_peak = strongest == sliding_window_view(np.pad(strongest, reach), 2 * reach + 1).max(axis=1)
        frames = np.flatnonzero(is_peak & (strongest > _LEAST_PROMINENCE * np.percentile(strongest, 20) + 1e-6))
        landmarks += zip(stretch.start_ms + _HOP_MS * frames, power[frames].argmax(axis=1), strict=True)
    return np.array(landmarks, _LANDMARK).tobytes()


def pairs_of_copies(recordings: Sequence[Landmarks | None]) -> Iterator[tuple[int, int]]:
    """Enough pairs of positions in the list to link each set of copies."""
    firsts: dict[Landmarks, int] = {}
    for number, landmarks in enumerate(recordings):
        if landmarks and len(landmarks.peaks) >= _LEAST_SHARED * _LANDMARK.itemsize:
            if len(landmarks.peaks) % _LANDMARK.itemsize:
                raise ReleaseError("The landmarks in history.parquet are malformed. Fetch the release again.")
            if firsts.setdefault(landmarks, number) != number:
                yield firsts[landmarks], number
    distinct = list(firsts)
    for a, b, offset_ms in _proposals(distinct) if distinct else ():
        if _are_copies(distinct[a], distinct[b], offset_ms):
            yield firsts[distinct[a]], firsts[distinct[b]]


def _stretches(duration_ms: int) -> list[Span]:
    if duration_ms <= 2 * _STRETCH_MS:
        return [Span(0, duration_ms)]
    return [Span(0, _STRETCH_MS), Span(duration_ms - _STRETCH_MS, duration_ms)]


def _keys(landmarks: Landmarks) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The key of each triple, and the time of its first landmark."""
    times = landmarks.times
    bins = landmarks.bins // 2
    keys = []
    starts = []
    for second, third in _TRIPLES:
        first = np.arange(len(times) - third)
        gaps = [np.minimum((times[first + later] - times[first]) // _KEY_STEP_MS, 255) for later in (second, third)]
        key = np.zeros(len(first), np.int64)
        for part in (bins[first], bins[first + second], bins[first + third], *gaps):
            key = key << 8 | part
        keys.append(key)
        starts.append(times[first])
    return np.concatenate(keys), np.concatenate(starts)


def _proposals(recordings: Sequence[Landmarks]) -> Iterator[tuple[int, int, int]]:
    """Two recordings that share keys, and how much later the second has them."""
    own_keys, own_times = zip(*map(_keys, recordings), strict=True)
    order = np.argsort(np.concatenate(own_keys), kind="stable")
    keys = np.concatenate(own_keys)[order]
    times = np.concatenate(own_times)[order]
    owners = np.repeat(np.arange(len(recordings)), [len(own) for own in own_keys])[order]
    hits = []
    for step in range(1, _KEY_NEIGHBOURS + 1):
        at = np.flatnonzero((keys[step:] == keys[:-step]) & (owners[step:] != owners[:-step]))
        hits.append(np.column_stack([owners[at], owners[at + step], times[at + step] - times[at]]))
    rows = np.concatenate(hits)
    rows = rows[np.lexsort(rows.T[::-1])]
    # Chance gives many pairs one key in common, and hardly any two at the same offset.
    steps = np.diff(rows, axis=0)
    repeated = rows[1:][(steps[:, 0] == 0) & (steps[:, 1] == 0) & (steps[:, 2] <= _SAME_MS)]
    _, distinct = np.unique(repeated // [1, 1, 10 * _SAME_MS], axis=0, return_index=True)
    yield from map(tuple, repeated[distinct].tolist())


def _are_copies(a: Landmarks, b: Landmarks, offset_ms: int) -> bool:
    """Whether most landmarks agree wherever both recordings have any. A shared jingle is not enough."""
    covered_by_b = [Span(start - offset_ms, end - offset_ms) for start, end in _stretches(b.duration_ms)]
    overlap_ms = sum(own.overlap_ms(other) for own in _stretches(a.duration_ms) for other in covered_by_b)
    if overlap_ms < min(_LEAST_OVERLAP_MS, a.duration_ms / 2, b.duration_ms / 2):
        return False
    times = a.times
    in_both = np.any([(start <= times) & (times < end) for start, end in covered_by_b], axis=0)
    agrees = (abs(times[:, None] + offset_ms - b.times) <= _SAME_MS) & (abs(a.bins[:, None] - b.bins) <= 1)
    shared = int(agrees.any(axis=1).sum())
    return shared >= max(_LEAST_SHARED, _LEAST_SHARE * int(in_both.sum()))
