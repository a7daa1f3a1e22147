"""Bringing faint and loud talk to one level, because a recogniser passes over a faint voice beside a loud one."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, signal

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_SAMPLES
from childes_aligned.metadata.records import SAMPLE_RATE

_RUMBLE_HZ = 120
_VOICE_HZ = 300  # the level is measured above this, so that breath on a microphone does not set it
_HOLD_FRAMES = 25  # on each side of a loud sound, so that the gain does not change within a word
_LOUD_PERCENTILE = 95
_MOST_GAIN_DB = 30
_SILENT_POWER = 1e-14


def levelled(stretches: Sequence[Floats]) -> Floats:
    """The stretches end to end, with every voice about as loud as the loudest. Each lasts at least one frame."""
    envelopes = [_envelope_db(stretch) for stretch in stretches]
    loud_db = np.percentile(np.concatenate(envelopes), _LOUD_PERCENTILE)
    pieces = []
    for stretch, envelope in zip(stretches, envelopes, strict=True):
        gains = 10 ** (np.minimum(loud_db - envelope, _MOST_GAIN_DB) / 20)
        centres = FRAME_SAMPLES * (np.arange(len(gains)) + 0.5)
        pieces.append(_above(_RUMBLE_HZ, stretch) * np.interp(np.arange(len(stretch)), centres, gains))
    return np.concatenate(pieces).astype(np.float32)


def _envelope_db(samples: Floats) -> Floats:
    whole_frames = _above(_VOICE_HZ, samples)[: len(samples) - len(samples) % FRAME_SAMPLES]
    level_db = 10 * np.log10(np.square(whole_frames).reshape(-1, FRAME_SAMPLES).mean(axis=1) + _SILENT_POWER)
    peaks = ndimage.maximum_filter1d(ndimage.uniform_filter1d(level_db, 3), 2 * _HOLD_FRAMES + 1)
    envelope: Floats = ndimage.uniform_filter1d(peaks, _HOLD_FRAMES + 1)
    return envelope


def _above(hz: float, samples: Floats) -> Floats:
    filtered: Floats = signal.sosfilt(signal.butter(3, hz, "highpass", fs=SAMPLE_RATE, output="sos"), samples)
    return filtered
