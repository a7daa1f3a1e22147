"""From a scene to what a microphone picks up: distance, echo, noise and a poor channel."""

from typing import NamedTuple

import numpy as np
import soxr
from scipy import signal

from benchmarks.simulator.scenes import STRANGER, Bank, Scene, pick
from benchmarks.simulator.takes import RATE, Kind

SPEECH_RMS = 0.05


class Mixture(NamedTuple):
    audio: np.ndarray
    gains: list[np.ndarray]  # of each turn, at each sample


def _amplitude(decibels):
    return 10 ** (decibels / 20)


def _coloured(audio: np.ndarray, depth_db: float, random: np.random.Generator) -> np.ndarray:
    """Through a filter with a smooth, random response."""
    knots = np.array([0, 150, 400, 900, 1800, 3200, 5000, RATE / 2])
    response = signal.firwin2(129, knots, _amplitude(random.normal(0, depth_db, len(knots))), fs=RATE)
    filtered = signal.oaconvolve(audio, response.astype(np.float32), "same")
    return filtered * (audio.std() / (filtered.std() + 1e-9))


def _wandering(length: int, depth_db: float, period_s: float, random: np.random.Generator) -> np.ndarray:
    knots = _amplitude(random.normal(0, depth_db, 2 + int(length / RATE / period_s)))
    return np.interp(np.arange(length), np.linspace(0, length, len(knots)), knots).astype(np.float32)


def _reverberant(audio: np.ndarray, decay_s: float, direct_db: float, random: np.random.Generator) -> np.ndarray:
    time = np.arange(int(decay_s * RATE)) / RATE
    tail = signal.lfilter([1], [1, -random.uniform(0, 0.7)], random.normal(size=len(time)))
    tail[random.integers(40, 800, 8)] += random.normal(0, 8, 8)  # early reflections
    tail *= 10 ** (-3 * time / decay_s) * (time > 0.002)
    tail *= _amplitude(-direct_db) / np.linalg.norm(tail)
    tail[0] = 1
    return signal.oaconvolve(audio, (tail / np.linalg.norm(tail)).astype(np.float32))[: len(audio)]


def _hiss(length: int, random: np.random.Generator) -> np.ndarray:
    white = random.standard_normal(length, np.float32)
    return _coloured(signal.lfilter([1], [1, -random.uniform(0, 0.99)], white).astype(np.float32), 6, random)


def _noise(bank: Bank, random: np.random.Generator) -> np.ndarray:
    """One sound that is not speech."""
    length = int(random.uniform(0.15, 5) * RATE)
    time = np.arange(length) / RATE
    match random.choice(["recorded"] * 5 + ["swell", "rustle", "knocks", "knocks", "motor", "notes", "breath", "wail"]):
        case "recorded":
            return soxr.resample(pick(bank[Kind.NOISES][0].takes, random).audio, RATE * random.uniform(0.7, 1.4), RATE)
        case "swell":
            return _hiss(length, random) * _wandering(length, 4, 1, random) * signal.get_window(("tukey", 0.05), length)
        case "rustle":
            return _hiss(length, random) * _wandering(length, 9, random.uniform(0.01, 0.15), random)
        case "breath":
            length = int(random.uniform(0.2, 0.7) * RATE)
            return _coloured(_hiss(length, random), 9, random) * np.hanning(length)
        case "knocks":
            hits = np.zeros(length)
            count = 1 + int(random.exponential(6))
            hits[random.integers(length, size=count)] = random.lognormal(0, 0.7, count)
            ring = _hiss(RATE // 2, random) + random.uniform(0, 5) * np.sin(
                random.uniform(0.03, 1.2) * np.arange(RATE // 2)
            )
            return signal.oaconvolve(hits, ring * np.exp(-np.arange(RATE // 2) / random.uniform(30, 1200)))
        case "motor":
            hz = random.uniform(15, 220) * _wandering(length, 1, 0.8, random)
            buzz = signal.sawtooth(2 * np.pi * np.cumsum(hz) / RATE)
            return _coloured(buzz * (1 + random.uniform(0, 2) * random.normal(size=length)), 8, random)
        case "notes":
            note_s = random.uniform(0.12, 0.6)
            hz = (220 * 2 ** (random.integers(-7, 30, 50) / 12))[(time / note_s).astype(int)]
            tone = sum(random.random() / n * np.sin(2 * np.pi * n * np.cumsum(hz) / RATE) for n in range(1, 6))
            return tone * np.exp(-(time % note_s) * random.uniform(0, 12))
        case _:
            hz = random.uniform(400, 1100) * _wandering(length, 1.5, 0.4, random)
            return _coloured(signal.sawtooth(2 * np.pi * np.cumsum(hz) / RATE) * np.hanning(length), 8, random)


def _murmur(bank: Bank, length: int, random: np.random.Generator) -> np.ndarray:
    """Several people far away."""
    murmur = np.zeros(length, np.float32)
    for _ in range(int(random.uniform(0.7, 3) * length / RATE)):
        audio = pick(pick(bank[Kind.ADULT], random).takes, random).audio[:length]
        start = random.integers(length - len(audio) + 1)
        murmur[start : start + len(audio)] += audio / audio.std()
    return _reverberant(murmur, 0.8, -8, random)


def _buffeting(length: int, random: np.random.Generator) -> np.ndarray:
    """Breath or clothing on a microphone that someone wears: deep, uneven gusts, which may be louder than speech."""
    gusts = np.zeros(length + 3 * RATE, np.float32)
    wait_s = random.uniform(0.7, 5)
    start = int(random.exponential(wait_s) * RATE)
    while start < length:
        size = int(random.uniform(0.15, 2.2) * RATE)
        lowpass = signal.butter(random.integers(1, 4), random.uniform(40, 450), fs=RATE, output="sos")
        gust = signal.sosfilt(lowpass, random.normal(size=size))
        gust *= _wandering(size, random.uniform(1, 5), random.uniform(0.02, 0.2), random)
        gust = gust / gust.std() + _hiss(size, random) * _amplitude(-random.uniform(25, 55))
        envelope = np.sin(np.pi * np.linspace(0, 1, size) ** random.uniform(0.4, 1.2)).clip(0) ** random.uniform(0.7, 3)
        gusts[start : start + size] += gust * envelope * _amplitude(random.normal(0, 6))
        start += size + int(random.exponential(wait_s) * RATE)
    return gusts[:length]


def _channel(audio: np.ndarray, random: np.random.Generator) -> np.ndarray:
    audio = _coloured(audio, random.choice([0, 3, 5]), random)
    chance = random.random()
    if chance < 0.12:  # a telephone
        audio = signal.sosfilt(signal.butter(6, [random.uniform(150, 330), 3500], "band", fs=RATE, output="sos"), audio)
        audio = soxr.resample(soxr.resample(audio, RATE, 8000), 8000, RATE)
    elif chance < 0.3:  # an old tape, or few bits a second
        audio = signal.sosfilt(signal.butter(10, random.uniform(3500, 7000), fs=RATE, output="sos"), audio)
    if random.random() < 0.1:
        limit = np.quantile(np.abs(audio[::7]), random.uniform(0.97, 0.999))
        audio = limit * np.tanh(audio / limit)
    return (0.9 * audio / np.abs(audio).max()).astype(np.float32)


def mixed(scene: Scene, bank: Bank, random: np.random.Generator) -> Mixture:
    length = scene.end + int(random.uniform(0.1, 3) * RATE)
    decay_s = random.choice([0.12, 0.25, 0.4, 0.55, 0.8], p=[0.2, 0.25, 0.3, 0.15, 0.1])
    spread_db = random.uniform(1, 6)
    # People who wear their microphones are heard with little echo or hiss, but with their breath.
    is_worn = scene.age_months is None and random.random() < 0.45
    faint_speaker = pick(list(scene.voices), random) if random.random() < 0.25 else None
    audio = np.zeros(length, np.float32)
    gains = [np.ones(0)] * len(scene.turns)
    for speaker in scene.voices:
        distance_db = min(5, random.normal(-6 if speaker == STRANGER else 0, spread_db))
        if speaker == faint_speaker:
            distance_db -= random.uniform(5, 20 if is_worn else 10)
        movement = _wandering(length, random.uniform(0, 4.5), random.uniform(4, 20), random)
        track = np.zeros(length, np.float32)
        for index, turn in enumerate(scene.turns):
            if turn.speaker == speaker:
                gain = SPEECH_RMS * _amplitude(distance_db + random.normal(0, 2)) / turn.audio.std()
                if not scene.voices[speaker].is_child and len(turn.audio) < 0.7 * RATE:
                    gain *= _amplitude(-random.uniform(0, 8))  # a listener's `yeah` is soft
                fading = _amplitude(-random.choice([0, 0, 5, 12]) * np.linspace(0, 1, len(turn.audio)) ** 3)
                gains[index] = gain * fading * movement[turn.start : turn.end]
                track[turn.start : turn.end] += gains[index] * turn.audio
        if track.any():
            direct_db = random.uniform(0, 16) + distance_db / 2 + 12 * is_worn
            audio += _reverberant(_coloured(track, 2.5, random), decay_s, direct_db, random)
    noises = np.zeros(length, np.float32)
    loudest_db = random.uniform(-14, 4)
    for _ in range(random.poisson(length / RATE * random.choice([0.02, 0.08, 0.2]))):
        start = random.integers(length)
        sound = _noise(bank, random)[: length - start]
        gain = SPEECH_RMS * _amplitude(loudest_db - random.uniform(0, 16)) / (sound.std() + 1e-6)
        noises[start : start + len(sound)] += gain * sound
    audio += _reverberant(noises, decay_s, 4, random)
    floor = _hiss(length, random) * _wandering(length, random.uniform(0, 3), 8, random)
    audio += floor * (SPEECH_RMS * _amplitude(-random.triangular(6, 20, 48) - 12 * is_worn) / floor.std())
    if random.random() < 0.2:
        murmur = _murmur(bank, length, random)
        audio += murmur * (SPEECH_RMS * _amplitude(-random.uniform(16, 30)) / murmur.std())
    if random.random() < (0.6 if is_worn else 0.3):
        audio += _buffeting(length, random) * (SPEECH_RMS * _amplitude(random.uniform(-12, 14)))
    return Mixture(_channel(audio, random), gains)
