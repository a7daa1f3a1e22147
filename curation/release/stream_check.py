"""Checking that a word stream from elsewhere was made from these very media.

Such a stream does not say what it was made from. Its words lie where the recording is loud, though, and if they fit
the sound far better at another time, the media have been shifted or cut since.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.errors import OutOfStepError, clock
from childes_aligned.metadata.records import SAMPLES_PER_MS, Word

_FRAME_MS = 50
_SMOOTHING_FRAMES = (3, 41)  # only changes between these two speeds are compared
_BLOCK_FRAMES = 900  # each is also tested on its own, so that a cut in the middle shows
_REACH_FRAMES = 6000
_IN_STEP_FRAMES = 6  # a recogniser may be this early or late
_LEAST_WORDS = 8  # in a block
_LEAST_GAIN = 1.5  # of the best fit over the fit in place
_FRAMES_PER_TRY = 5  # fits this far apart are independent tries
# How far the best fit must stand out from the fits at all other times, in standard deviations: if a second block
# agrees with it, and otherwise beyond what the best of that many tries reaches by chance.
_SURE_IF_REPEATED = 2.5
_BEYOND_CHANCE = 0.5


class Shift(NamedTuple):
    at_ms: int
    by_ms: int  # how much later the sound is than the words
    prominence: float


def require_in_step(streams: Mapping[str, Sequence[Word]], recording: Recording) -> None:
    if not any(streams.values()):
        return
    loudness = _loudness(recording)
    for model, words in streams.items():
        if shift := find_shift(words, loudness):
            at_ms, by_ms, _ = shift
            raise OutOfStepError(
                f"The stream {model} was made from another edit of {recording.path}: from about {clock(at_ms)}, its "
                f"words come {abs(by_ms) / 1000:.1f} s {'before' if by_ms > 0 else 'after'} their sound. "
                "Transcribe these media again."
            )


def find_shift(words: Sequence[Word], loudness: Floats) -> Shift | None:
    """Where the words are clearly out of step, if anywhere."""
    spoken = np.zeros(len(loudness), np.float32)
    for word in words:
        spoken[word.start_ms // _FRAME_MS : word.end_ms // _FRAME_MS + 1] = 1
    spoken = _changes(spoken)
    sound = _changes(loudness)
    starts = np.array([word.start_ms // _FRAME_MS for word in words])
    if len(starts) < _LEAST_WORDS:
        return None
    by_chance = math.sqrt(2 * math.log(1 + min(2 * _REACH_FRAMES, len(sound)) / _FRAMES_PER_TRY))
    if (whole := _best_shift(spoken, sound, 0, len(sound))) and whole.prominence >= by_chance + _BEYOND_CHANCE:
        return whole
    edges = np.linspace(0, len(sound), max(2, round(len(sound) / _BLOCK_FRAMES)) + 1).astype(int).tolist()
    shifts = [
        _best_shift(spoken, sound, first, last)
        for first, last in pairwise(edges)
        if np.count_nonzero((first <= starts) & (starts < last)) >= _LEAST_WORDS
    ]
    # One block among many can fit elsewhere by chance, but the next does not then agree with it.
    for shift, following in pairwise(shifts):
        if shift and following and abs(shift.by_ms - following.by_ms) <= 2 * _FRAME_MS:
            return shift
    return None


def _best_shift(spoken: Floats, sound: Floats, first: int, last: int) -> Shift | None:
    """The time at which a block's words fit the sound best, if they fit far better there than in place."""
    reach = min(_REACH_FRAMES, len(sound) // 2)
    around = sound.take(np.arange(first - reach, last + reach), mode="wrap")
    fits = signal.correlate(around, spoken[first:last], "valid", "fft")
    in_step = fits[max(0, reach - _IN_STEP_FRAMES) : reach + _IN_STEP_FRAMES + 1].max()
    prominence = float(fits.max() / (fits.std() + 1e-9))
    if prominence < _SURE_IF_REPEATED or fits.max() < _LEAST_GAIN * in_step:
        return None
    return Shift(first * _FRAME_MS, (int(fits.argmax()) - reach) * _FRAME_MS, prominence)


def _changes(levels: Floats) -> Floats:
    quick, slow = (ndimage.uniform_filter1d(levels, frames) for frames in _SMOOTHING_FRAMES)
    return np.asarray(quick - slow, np.float32)


def _loudness(recording: Recording) -> Floats:
    """From 0 for the background to 1 for speech, in each frame."""
    size = _FRAME_MS * SAMPLES_PER_MS
    powers = [block[: len(block) // size * size].reshape(-1, size).var(axis=1) for block in recording.blocks()]
    levels = np.log(np.concatenate(powers) + 1e-10)
    quiet, loud = np.percentile(levels, [20, 90])
    return np.asarray(np.clip((levels - quiet) / max(loud - quiet, 1e-3), 0, 1), np.float32)
