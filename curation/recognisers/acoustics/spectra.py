"""The input of the frame network: spectra that do not depend on the recording's gain, one for each 20 ms."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from childes_aligned.builder.audio.arrays import Floats

FRAME_MS = 20
FRAME_SAMPLES = 320
MEL_BANDS = 64
PITCH_BINS = 48
WIDTH = MEL_BANDS + MEL_BANDS // 2 + PITCH_BINS
CONTEXT_FRAMES = 200  # on each side: how far the running level and the noise floor look

_RATE = 16_000
_WINDOW = 2 * FRAME_SAMPLES
_FFT = 1024
_MEL_RANGE_HZ = (60, 7400)
_PITCH_RANGE_HZ = (70, 750)
_DYNAMIC_RANGE = 1e-6  # what lies 60 dB under the running level is silence
_SILENT_POWER = 1e-12


class Spectra(NamedTuple):
    features: Floats  # (frames, WIDTH)
    level_db: Floats
    snr_db: Floats


def spectra(samples: Floats) -> Spectra:
    """For 16 kHz audio. Frame n is centred on the middle of the nth 20 ms."""
    frames = len(samples) // FRAME_SAMPLES
    padded = np.pad(samples, FRAME_SAMPLES // 2)
    windows = sliding_window_view(padded, _WINDOW)[::FRAME_SAMPLES][:frames] * np.hanning(_WINDOW).astype(np.float32)
    transform = fft.rfft(windows, _FFT)
    power = transform.real**2 + transform.imag**2
    bands = power @ _mel_filters()
    level = bands.mean(axis=1) + _SILENT_POWER
    running = ndimage.uniform_filter1d(level.astype(np.float64), 2 * CONTEXT_FRAMES + 1).astype(np.float32)
    running = np.maximum(running, _SILENT_POWER)[:, None]
    relative = np.log(bands / running + _DYNAMIC_RANGE)
    wide = bands[:, ::2] + bands[:, 1::2] + _DYNAMIC_RANGE * running
    floor = ndimage.minimum_filter1d(ndimage.uniform_filter1d(np.log(wide), 9, axis=0), CONTEXT_FRAMES + 1, axis=0)
    above_floor = np.log(wide) - floor
    features = np.hstack([(relative + 5) / 4, above_floor / 3 - 0.5, 4 * _pitch_salience(power)])
    snr_db = 10 * np.log10(wide.sum(axis=1)) - 10 * np.log10(np.exp(floor).sum(axis=1))
    return Spectra(features.astype(np.float32), 10 * np.log10(level), snr_db)


@functools.cache
def _mel_filters() -> Floats:
    low, high = np.log1p(np.array(_MEL_RANGE_HZ) / 700)
    edges_hz = 700 * np.expm1(np.linspace(low, high, MEL_BANDS + 2))
    hz = fft.rfftfreq(_FFT, 1 / _RATE)
    return np.array([np.interp(hz, edges_hz[n : n + 3], [0, 1, 0]) for n in range(MEL_BANDS)], np.float32).T


def _pitch_salience(power: Floats) -> Floats:
    """The autocorrelation of a compressed spectrum, which one strong formant cannot take over, by period."""
    hz = fft.rfftfreq(_FFT, 1 / _RATE)
    passband = np.interp(hz, [50, 90, 2500, 4000], [0, 1, 1, 0]).astype(np.float32)
    correlation = fft.irfft(np.cbrt(power) * passband, _FFT)
    lags = np.rint(_RATE / np.geomspace(_PITCH_RANGE_HZ[1], _PITCH_RANGE_HZ[0], PITCH_BINS + 1)).astype(int)
    peaks = np.maximum.reduceat(correlation[:, : lags[-1]], lags[:-1], axis=1)
    salience: Floats = peaks / (correlation[:, :1] + _SILENT_POWER)
    return salience
