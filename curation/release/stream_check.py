"""Checking that a word stream from elsewhere was made from these very media.

Such a stream does not say what it was made from. Its words lie where the recording is loud, though, and if they fit
the sound far better at another time, the media have been shifted or cut since.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.correlation import correlate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.errors import OutOfStepError, clock
from childes_aligned.metadata.records import SAMPLES_PER_MS, Word

_FRAME_MS = 50
_BLOCK_FRAMES = 1200  # a minute; each is tested on its own, so that a cut in the middle shows
_REACH_FRAMES = 6000
_IN_STEP_FRAMES = 8  # a recogniser may be this early or late
_LEAST_WORDS = 8  # in a block
_LEAST_CORRELATION = 0.45
_LEAST_GAIN = 0.3


def require_in_step(streams: Mapping[str, Sequence[Word]], recording: Recording) -> None:
    if not any(streams.values()):
        return
    loudness = _loudness(recording)
    for model, words in streams.items():
        if shift := find_shift(words, loudness):
            at_ms, by_ms = shift
            raise OutOfStepError(
                f"The stream {model} was made from another edit of {recording.path}: from about {clock(at_ms)}, its "
                f"words come {abs(by_ms) / 1000:.1f} s {'before' if by_ms > 0 else 'after'} their sound. "
                "Transcribe these media again."
            )


def find_shift(words: Sequence[Word], loudness: Floats) -> tuple[int, int] | None:
    """Where the words are out of step, and how much later their sound is. None if they are nowhere clearly so."""
    spoken = np.zeros(len(loudness), np.float32)
    for word in words:
        spoken[word.start_ms // _FRAME_MS : word.end_ms // _FRAME_MS + 1] = 1
    starts = np.array([word.start_ms // _FRAME_MS for word in words])
    padded = np.pad(loudness, _REACH_FRAMES)
    edges = np.linspace(0, len(loudness), max(1, round(len(loudness) / _BLOCK_FRAMES)) + 1).astype(int).tolist()
    shifts = []
    for first, last in pairwise(edges):
        if np.count_nonzero((first <= starts) & (starts < last)) < _LEAST_WORDS or spoken[first:last].all():
            continue
        fits = correlate(spoken[first:last], padded[first : last + 2 * _REACH_FRAMES])
        in_step = fits[_REACH_FRAMES - _IN_STEP_FRAMES : _REACH_FRAMES + _IN_STEP_FRAMES + 1].max()
        is_out = fits.max() >= max(_LEAST_CORRELATION, in_step + _LEAST_GAIN)
        shifts.append((first, int(fits.argmax()) - _REACH_FRAMES) if is_out else None)
    # One block among many can fit elsewhere by chance, but the next does not then agree with it.
    for shift, following in pairwise(shifts * 2 if len(shifts) == 1 else shifts):
        if shift and following and abs(shift[1] - following[1]) <= _IN_STEP_FRAMES:
            return shift[0] * _FRAME_MS, shift[1] * _FRAME_MS
    return None


def _loudness(recording: Recording) -> Floats:
    """From 0 for the background to 1 for speech, in each frame."""
    size = _FRAME_MS * SAMPLES_PER_MS
    powers = [block[: len(block) // size * size].reshape(-1, size).var(axis=1) for block in recording.blocks()]
    levels = np.log(np.concatenate(powers) + 1e-10)
    quiet, loud = np.percentile(levels, [20, 90])
    return np.asarray(np.clip((levels - quiet) / max(loud - quiet, 1e-3), 0, 1), np.float32)
