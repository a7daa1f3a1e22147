"""What can be said for a span as the place of a line, before anything is known of the line's speaker."""

import re
from collections.abc import Sequence

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import UNINTELLIGIBLE

SECOND = 1000 // FRAME_MS
NEAR = 10  # frames, on either side of an edge
PART = 22  # frames: the head and the tail of a span
_FAR = 40
LETTERS_PER_UNKNOWN = 6
FRAMES_PER_LETTER = 4
_GROWN_MONTHS = 72
_HUM = re.compile(r"[aeou]+h+m*|u+m+|er+m*|hm+|m[hm]+|uhhuh")


def line_cues(lines: Sequence[Line], rows: Integers, evidence: Evidence) -> Cues:
    """`rows` says which line each span is for. A hum is a sound such as `um` or `mhm`, which recognisers pass over."""

    def is_hum(word: str) -> bool:
        return bool(_HUM.fullmatch(word))

    columns: dict[str, Sequence[float]] = {
        "letters": [np.log1p(line.letters) for line in lines],
        "words": [np.log(len(line.words)) for line in lines],
        "weight": [np.log(length_of(line)) for line in lines],
        "unknowns": [np.log1p(line.unknowns) for line in lines],
        "starts_unknown": [line.words[0] == UNINTELLIGIBLE for line in lines],
        "ends_unknown": [line.words[-1] == UNINTELLIGIBLE for line in lines],
        "starts_hum": [is_hum(line.words[0]) for line in lines],
        "ends_hum": [is_hum(line.words[-1]) for line in lines],
        "hums": [sum(map(is_hum, line.words)) / len(line.words) for line in lines],
        "is_child": [line.is_child for line in lines],
        "youth": [line.is_child * max(0, 1 - (line.age_months or 40) / _GROWN_MONTHS) for line in lines],
        "has_bullet": [line.bullet is not None for line in lines],
        "has_emissions": [evidence.has_emissions] * len(lines),
        "has_tracks": [evidence.has_tracks] * len(lines),
    }
    return {name: np.array(column, np.float32)[rows] for name, column in columns.items()}


def sound_cues(starts: Integers, ends: Integers, of_lines: Cues, evidence: Evidence) -> Cues:
    speech = evidence.speech.sum(starts, ends)
    pace = np.log((speech + 3) / (FRAMES_PER_LETTER * np.exp(of_lines["weight"]) + 8))
    head_ends = np.minimum(starts + PART, ends)
    tail_starts = np.maximum(ends - PART, starts)
    # Positive where the voice suits the speaker's age.
    sign = 2 * of_lines["is_child"] - 1
    level = evidence.voiced_mean(evidence.level, starts, ends)
    return {
        "duration": np.log((ends - starts) / SECOND),
        "speech": np.log((speech + 1) / SECOND),
        "speech_share": speech / (ends - starts),
        "sure_share": evidence.sure_speech.sum(starts, ends) / (speech + 1),
        "sure_before": evidence.sure_speech.mean(starts - _FAR, starts),
        "sure_after": evidence.sure_speech.mean(ends, ends + _FAR),
        "pace": pace,
        "odd_pace": np.abs(pace),
        "short_pauses": np.log1p(evidence.short_pause.sum(starts, ends) / 10),
        "long_pauses": np.log1p(evidence.long_pause.sum(starts, ends) / 10),
        "start": np.log(evidence.frames.start[starts] + 0.005),
        "end": np.log(evidence.frames.end[ends] + 0.005),
        "start_mass": evidence.start_mass.sum(starts - 5, starts + 6),
        "end_mass": evidence.end_mass.sum(ends - 5, ends + 6),
        "starts_inside": np.log1p(np.maximum(evidence.start_mass.sum(starts + 5, ends - 3), 0)),
        "ends_inside": np.log1p(np.maximum(evidence.end_mass.sum(starts + 3, ends - 5), 0)),
        "speech_just_before": evidence.speech.mean(starts - NEAR, starts),
        "speech_just_after": evidence.speech.mean(ends, ends + NEAR),
        "speech_before": evidence.speech.mean(starts - _FAR, starts),
        "speech_after": evidence.speech.mean(ends, ends + _FAR),
        "speech_first": evidence.speech.mean(starts, starts + NEAR),
        "speech_last": evidence.speech.mean(ends - NEAR, ends),
        "heard_before": np.log1p(evidence.heard.sum(starts - NEAR - 3, starts - 3)),
        "heard_after": np.log1p(evidence.heard.sum(ends + 4, ends + NEAR + 4)),
        "heard_first": np.log1p(evidence.heard.sum(starts - 3, starts + NEAR + 3)),
        "heard_last": np.log1p(evidence.heard.sum(ends - NEAR - 5, ends + 4)),
        "overlap": evidence.overlap.mean(starts, ends),
        "overlap_first": evidence.overlap.mean(starts, starts + NEAR),
        "overlap_last": evidence.overlap.mean(ends - NEAR, ends),
        "age_fits": sign * evidence.voiced_mean(evidence.child, starts, ends) / 3,
        "age_fits_head": sign * evidence.voiced_mean(evidence.child, starts, head_ends) / 3,
        "age_fits_tail": sign * evidence.voiced_mean(evidence.child, tail_starts, ends) / 3,
        "snr": evidence.voiced_mean(evidence.snr, starts, ends) / 10,
        "level": level / 10,
        "level_head": (evidence.voiced_mean(evidence.level, starts, head_ends) - level) / 10,
        "level_tail": (evidence.voiced_mean(evidence.level, tail_starts, ends) - level) / 10,
    }


def bullet_cues(lines: Sequence[Line], rows: Integers, starts: Integers, ends: Integers) -> Cues:
    """Taking the bullets as they are."""
    has_bullet = np.array([line.bullet is not None for line in lines])[rows]
    first, last = np.array([line.bullet or (0, 0) for line in lines], np.float64)[rows].T / FRAME_MS
    outside = np.maximum(first - starts, 0) + np.maximum(ends - last, 0)
    return {
        "near_bullet_start": has_bullet / (1 + np.abs(starts - first) / 20),
        "near_bullet_end": has_bullet / (1 + np.abs(ends - last) / 20),
        "inside_bullet": has_bullet / (1 + outside / 20),
        "around_bullet": has_bullet / (1 + outside / 200),
    }


def voice_cues(starts: Integers, ends: Integers, evidence: Evidence) -> Cues:
    """Whether the span is all in one voice, and whether that voice goes on outside it."""
    whole = evidence.voices(starts, ends)
    direction = unit(whole)
    middles = (starts + ends) // 2
    return {
        "one_voice": np.linalg.norm(whole, axis=1),
        "halves_alike": dot(unit(evidence.voices(starts, middles)), unit(evidence.voices(middles, ends))),
        "head_alike": dot(direction, evidence.voices(starts, np.minimum(starts + PART, ends))),
        "tail_alike": dot(direction, evidence.voices(np.maximum(ends - PART, starts), ends)),
        "before_alike": dot(direction, evidence.voices(starts - _FAR, starts - 3)),
        "after_alike": dot(direction, evidence.voices(ends + 3, ends + _FAR)),
    }


def unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-6))
    return units


def dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products


def length_of(line: Line) -> int:
    """The length of a line in letters, with a guess for what was not transcribed."""
    return line.letters + LETTERS_PER_UNKNOWN * line.unknowns
