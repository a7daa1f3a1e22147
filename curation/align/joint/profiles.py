"""What each speaker is like in this recording, learnt from the lines that the last pass placed.

What is usual for a line comes from the same speaker's lines around it, never from the line itself.
"""

import numpy as np
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.bullets import BulletModel
from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.choice import Choice
from childes_aligned.curation.align.joint.claims import Claims
from childes_aligned.curation.align.joint.cues import PART, SECOND, dot, unit
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Integers, Line, speaker_numbers
from childes_aligned.curation.align.joint.problem import Doubles
from childes_aligned.curation.align.joint.scorer import Cues

_NEIGHBOURS = 40  # of the same speaker, on each side
_NEARBY_LINES = 12  # of any speaker, on each side
_SURE = 0.6
_MOST_VOICES = 12
_FULL_SAY_S = 1.5  # a line this long says as much of a voice as any
_HABITS = (
    "words_share",
    "letters_share",
    "faint_share",
    "letters_ratio",
    "pace",
    "short_pauses",
    "level",
    "age_fits",
    "said_before",
    "said_after",
    "age_fits_over_echo",
    "pace_over_echo",
)


class Profiles:
    def __init__(self, lines: list[Line], candidates: Candidates, choice: Choice, evidence: Evidence) -> None:
        self._evidence = evidence
        self._speakers = speaker_numbers(lines)
        placed = candidates[choice.rows]  # a line that has no place has no weight, so its row does not matter
        weights = choice.right**2
        seconds = evidence.speech.sum(placed.starts, placed.ends) / SECOND
        self.bullets = BulletModel(lines, placed.starts, placed.ends, np.flatnonzero(choice.right > _SURE))

        self._claims = Claims(placed, choice.right, evidence)

        voices = unit(evidence.voices(placed.starts, placed.ends))
        say = weights * np.minimum(seconds, _FULL_SAY_S)
        known = self._around(say)
        self._own_voices = unit(self._around(voices * say[:, None]).astype(np.float32))
        self._has_voice = np.minimum(known / _FULL_SAY_S, 1)
        sums = np.zeros((self._speakers.max() + 1, voices.shape[1]), np.float32)
        np.add.at(sums, self._speakers, voices * say[:, None])
        sizes = np.linalg.norm(sums, axis=1)
        self._main_speakers = np.argsort(-sizes)[:_MOST_VOICES]
        self._main_voices = (sums / np.maximum(sizes, 0.3)[:, None])[self._main_speakers]
        self.stray, self._stray_voice, stray_child = self._unclaimed(placed, choice)

        worded = weights * (placed.cues["letters"] > 0)
        self._usual = {name: self._mean(placed.cues[name], worded) for name in _HABITS}
        self._usual["own_voice"] = self._mean(dot(voices, self._own_voices), say * self._has_voice)
        self._has_habits = np.minimum(self._around(worded), 1)
        signs = np.array([1 if line.is_child else -1 for line in lines])
        others = self._others(voices, self._speakers)
        self.of_lines: Cues = {
            **{f"usual_{name}": values for name, values in self._usual.items()},
            "usual_other_voice": self._mean(others, say),
            "voice_known": np.log1p(known),
            "habits_known": np.log1p(self._around(worded)),
            "speaker_placed": self._around(choice.right) / (self._around(np.ones(len(lines))) + 1),
            "stray": self.stray,
            # Positive where the voice that is in no line suits this speaker's age better than their lines do.
            "stray_fits_age": self.stray * (signs * stray_child / 3 - self._usual["age_fits"]),
            "stray_like_own": self._own_voices @ self._stray_voice,
        }

    def cues(self, block: Candidates) -> Cues:
        """The cues of a later pass."""
        lines = block.lines
        starts = block.starts
        ends = block.ends
        cues = block.cues | {name: values[lines] for name, values in self.of_lines.items()}
        for name in _HABITS:
            cues[f"unusual_{name}"] = (cues[name] - self._usual[name][lines]) * self._has_habits[lines]
        own = self._own_voices[lines] * self._has_voice[lines, None].astype(np.float32)
        whole = unit(self._evidence.voices(starts, ends))
        cues["own_voice"] = dot(whole, own)
        cues["unusual_own_voice"] = cues["own_voice"] - self._usual["own_voice"][lines] * self._has_voice[lines]
        cues["other_voice"] = self._others(whole, self._speakers[lines])
        cues["stray_voice"] = whole @ self._stray_voice
        parts = {
            "head": (starts, np.minimum(starts + PART, ends)),
            "tail": (np.maximum(ends - PART, starts), ends),
            "before": (starts - PART - 3, starts - 3),
            "after": (ends + 3, ends + PART + 3),
        }
        for name, span in parts.items():
            voices = self._evidence.voices(*span)
            cues[f"own_voice_{name}"] = dot(voices, own)
            cues[f"other_voice_{name}"] = self._others(voices, self._speakers[lines])
        return cues | self.bullets.cues(lines, starts, ends) | self._claims.cues(lines, starts, ends)

    def _others(self, voices: Floats, speakers: Integers) -> Floats:
        """How like the likeliest other speaker each voice is."""
        likeness = np.where(self._main_speakers[:, None] == speakers, 0, self._main_voices @ voices.T)
        return np.asarray(likeness.max(axis=0, initial=0), np.float32)

    def _around(self, values: Doubles) -> Doubles:
        """For each line, the sum over its speaker's other lines nearby."""
        sums = np.zeros(values.shape)
        for speaker in range(self._speakers.max() + 1):
            own = self._speakers == speaker
            sums[own] = nearby_sum(values[own], _NEIGHBOURS) - values[own]
        return np.where(np.abs(sums) < 1e-6, 0, sums)

    def _mean(self, values: Floats | Doubles, weights: Doubles) -> Doubles:
        return self._around(values * weights) / (self._around(weights) + 0.1)

    def _unclaimed(self, placed: Candidates, choice: Choice) -> tuple[Doubles, Floats, float]:
        """Of the speech between lines: its share around each line, its mean voice, and how childlike it is."""
        found = np.flatnonzero(choice.right > 1 - _SURE)
        fronts = np.maximum.accumulate(placed.ends[found])[:-1]
        resumes = np.maximum(placed.starts[found[1:]], fronts)
        between = np.zeros(len(choice.right))
        between[found[1:]] = self._evidence.speech.sum(fronts, resumes)
        inside = np.zeros(len(choice.right))
        inside[found] = self._evidence.speech.sum(placed.starts[found], placed.ends[found])
        around = nearby_sum(between, _NEARBY_LINES) - between
        share = around / (around + nearby_sum(inside, _NEARBY_LINES) + SECOND)
        voice = self._evidence.voice.sum(fronts, resumes).sum(axis=0)
        child = self._evidence.child.sum(fronts, resumes).sum() / (between.sum() + SECOND)
        return share, voice / (np.linalg.norm(voice) + SECOND), float(child)


def nearby_sum(values: Doubles, reach: int) -> Doubles:
    size = 2 * reach + 1
    sums: Doubles = size * ndimage.uniform_filter1d(values.astype(np.float64), size, axis=0, mode="constant")
    return sums
