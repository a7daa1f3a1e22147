"""What the signal itself says at each 20 ms: whether there is speech-like sound, its pitch and its timbre."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage, special

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.recognisers.windows import FRAME_MS, FRAME_SAMPLES
from childes_aligned.metadata.records import SAMPLE_RATE, Span

BANDS = 40
_WINDOW, _FFT = 2 * FRAME_SAMPLES, 1024
_BLOCK_FRAMES, _CONTEXT_FRAMES = 500, 150  # the noise floor is measured for each block, with this much around it
_PITCH_HZ = (70, 620)
_STEADY_FRAMES = 81
_BEST_BANDS = 6
_HISS_HZ = 2800
_TAIL_FRAMES = 20
_CONSONANT_FRAMES = 10


class Acoustics(NamedTuple):
    snr_db: Floats
    level_db: Floats  # with the noise taken out
    log_pitch: Floats
    voicing: Floats  # 0 to 1
    bands_db: NDArray[np.float16]  # (frames, BANDS), relative to the frame's level


def measure(recording: Recording) -> Acoustics:
    total = recording.duration_ms // FRAME_MS
    blocks = []
    for first in range(0, total, _BLOCK_FRAMES):
        last = min(total, first + _BLOCK_FRAMES)
        low, high = max(0, first - _CONTEXT_FRAMES), min(total, last + _CONTEXT_FRAMES)
        samples = recording.read(Span(low * FRAME_MS - FRAME_MS // 2, high * FRAME_MS + FRAME_MS // 2))
        blocks.append(_block(samples, slice(first - low, last - low)))
    return Acoustics(*(np.concatenate(column) for column in zip(*blocks, strict=True)))


def activity(sound: Acoustics, heard: NDArray[np.bool_], settings: JointSettings) -> Floats:
    """How likely each frame is to be someone speaking nearby. `heard` marks the frames in a recognised word."""
    speech_db = np.percentile(sound.level_db[heard] if heard.any() else sound.level_db, 70)
    recent_db = ndimage.maximum_filter1d(sound.level_db, _TAIL_FRAMES + 1, origin=_TAIL_FRAMES // 2)
    high_db = 10 * np.log10(
        (10 ** (sound.bands_db[:, band_centres_hz()[1:-1] > _HISS_HZ].astype(np.float32) / 10)).sum(axis=1)
    )
    level_db = sound.level_db + np.maximum(0, high_db + settings.hiss_db)
    # A hiss is speech only next to a vowel.
    voiced = ndimage.median_filter(sound.voicing * (sound.snr_db > settings.snr_db), 3)
    near_voice = ndimage.maximum_filter1d(ndimage.uniform_filter1d(voiced, 4), 2 * _CONSONANT_FRAMES + 1)
    likely: Floats = (
        (1 - settings.unvoiced_discount * np.clip(1 - 2 * near_voice, 0, 1))
        * special.expit((sound.snr_db - settings.snr_db) / 1.5)
        * special.expit((level_db - recent_db + settings.tail_db) / 2.5)
        * special.expit((level_db - speech_db + settings.faint_db) / 3)
    ).astype(np.float32)
    return likely


@functools.cache
def band_centres_hz() -> Floats:
    mels = np.linspace(np.log1p(100 / 700), np.log1p(7200 / 700), BANDS + 2)
    return (700 * np.expm1(mels)).astype(np.float32)


@functools.cache
def _filters() -> Floats:
    hz, edges = fft.rfftfreq(_FFT, 1 / SAMPLE_RATE), band_centres_hz()
    return np.array([np.interp(hz, edges[n : n + 3], [0, 1, 0]) for n in range(BANDS)], np.float32).T


def _block(samples: Floats, own: slice) -> Acoustics:
    window = np.hanning(_WINDOW).astype(np.float32)
    power = np.abs(fft.rfft(sliding_window_view(samples, _WINDOW)[::FRAME_SAMPLES] * window, _FFT)) ** 2
    bands = power @ _filters() + 1e-7
    overall = np.log(bands).mean(axis=1)
    quiet = overall <= np.percentile(overall, 12)
    # A sound that holds its level for longer than any syllable, like rain or a machine, is part of the floor too.
    steady = ndimage.grey_opening(ndimage.uniform_filter(bands, (7, 3)), (_STEADY_FRAMES, 1))[own]
    rise = np.maximum(1, steady / bands[quiet].mean(axis=0))
    floor, bands = bands[quiet].mean(axis=0) * rise, bands[own]
    # The best few bands: an s stands out only in the highest, an m only in the lowest.
    snr_db = np.sort(10 * np.log10(ndimage.uniform_filter1d(bands / floor, 3, axis=0)), axis=1)[:, -_BEST_BANDS:].mean(
        axis=1
    )
    clean = np.maximum(bands - floor, 0.1 * floor)
    level_db = 10 * np.log10(clean.sum(axis=1))
    shape = np.maximum(10 * np.log10(clean) - level_db[:, None], -45)
    log_pitch, voicing = _pitch(np.maximum(power[own] - power[quiet].mean(axis=0) * (rise @ _filters().T), 0), window)
    return Acoustics(snr_db, level_db, log_pitch, voicing, shape.astype(np.float16))


def _pitch(power: Floats, window: Floats) -> tuple[Floats, Floats]:
    """Autocorrelation of a compressed spectrum, which one strong formant cannot take over."""
    hz = fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    spectrum = power**0.4 * np.interp(hz, [50, 90, 2000, 3500], [0, 1, 1, 0]).astype(np.float32)
    lags = np.arange(SAMPLE_RATE // _PITCH_HZ[1], SAMPLE_RATE // _PITCH_HZ[0])
    correlation = fft.irfft(spectrum, _FFT)
    taper = np.correlate(window, window, "full")[_WINDOW - 1 :]
    strength = correlation[:, lags] / (correlation[:, :1] + 1e-12) / np.sqrt(taper[lags] / taper[0])
    voicing = np.clip((strength.max(axis=1) - 0.2) / 0.25, 0, 1)
    return np.log(SAMPLE_RATE / lags[strength.argmax(axis=1)]).astype(np.float32), voicing.astype(np.float32)
