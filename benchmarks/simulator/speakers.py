"""Many speakers from few: a source's voice with another pitch, vocal tract length and tempo."""

from dataclasses import dataclass

import numpy as np
import parselmouth
import soxr

from benchmarks.simulator.takes import RATE

SYNTHETIC_PITCH_HZ = {"ljspeech": 215, "cori": 200, "john": 110}
_SHORTEST_FOR_PRAAT = RATE // 8


@dataclass(frozen=True)
class Voice:
    formants: float = 1.0  # ratios to the source's
    pitch: float = 1.0
    slowness: float = 1.0
    is_child: bool = False

    def applied(self, audio: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self == Voice(is_child=self.is_child):
            return audio
        liveliness = 0.09 if self.is_child else 0.05
        if self.pitch == self.formants or len(audio) < _SHORTEST_FOR_PRAAT:
            return soxr.resample(audio, RATE * self.formants * random.lognormal(0, liveliness / 3), RATE)
        sound = parselmouth.Sound(audio.astype(np.float64), RATE)
        contour = sound.to_pitch(0.015, 70, 550)
        voiced_hz = [hz for hz in contour.selected_array["frequency"] if hz]
        if not voiced_hz:
            return soxr.resample(audio, RATE * self.formants, RATE)
        median_hz = np.median(voiced_hz) * self.pitch * random.lognormal(0, liveliness)
        changed = parselmouth.praat.call([sound, contour], "Change gender", self.formants, median_hz, 1, self.slowness)
        return changed.values[0].astype(np.float32)


def _either_way(formants: float, pitch: float, slowness: float, is_child: bool, random: np.random.Generator) -> Voice:
    """Half of the voices are only played at another speed, so that no one method's artefacts mark a speaker."""
    if random.random() < 0.5 and abs(np.log(pitch / formants)) < 0.3:
        speed = float(formants**0.65 * pitch**0.35)
        return Voice(speed, speed, 1.0, is_child)
    return Voice(formants, pitch, slowness, is_child)


def synthetic_child(source: str, random: np.random.Generator) -> Voice:
    formants = random.uniform(1.12, 1.42) * (1.12 if source == "john" else 1)
    pitch = random.uniform(250, 420) / SYNTHETIC_PITCH_HZ[source]
    return _either_way(formants, pitch, random.uniform(0.9, 1.2), True, random)


def synthetic_adult(source: str, random: np.random.Generator) -> Voice:
    if random.random() < 0.25:
        return Voice()
    is_woman = random.random() < (0.3 if source == "john" else 0.75)
    pitch = (random.uniform(165, 270) if is_woman else random.uniform(90, 150)) / SYNTHETIC_PITCH_HZ[source]
    formants = random.uniform(0.93, 1.12) * (1 if is_woman else 0.86) * (1.15 if source == "john" else 1)
    return _either_way(formants, pitch, random.uniform(0.85, 1.1), False, random)


def real_child(random: np.random.Generator, younger: float) -> Voice:
    """`younger` is the chance that the child is made to sound younger."""
    if random.random() < younger:
        return _either_way(random.uniform(1, 1.2), random.uniform(1.05, 1.5), random.uniform(0.8, 1.1), True, random)
    return Voice(is_child=True)


def grown_child(random: np.random.Generator) -> Voice:
    """A real child's voice, lowered to an adult's."""
    if random.random() < 0.5:
        return Voice(random.uniform(0.8, 0.9), random.uniform(0.68, 0.85), random.uniform(0.65, 0.95))
    return Voice(random.uniform(0.7, 0.8), random.uniform(0.4, 0.58), random.uniform(0.65, 0.95))


def real_adult(random: np.random.Generator) -> Voice:
    if random.random() < 0.4:
        return Voice()
    return _either_way(random.uniform(0.9, 1.08), random.uniform(0.82, 1.2), random.uniform(0.75, 1.1), False, random)
