"""Training examples for the line scorers: each simulated recording with several faulty transcripts."""

from dataclasses import dataclass

import numpy as np

from benchmarks.simulator import model_faults
from benchmarks.simulator.heard import CHILDREN, Heard
from benchmarks.simulator.mumbling import spontaneous
from benchmarks.simulator.transcripts import (
    Bullets,
    TrueLine,
    as_turns,
    partial,
    with_bullets,
    with_replacements,
    with_slips,
)
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Line
from childes_aligned.curation.align.joint.stretch import Windows, find_windows
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.transcripts.chat_lines import speech_of

STREAMS_ONLY = 0.27  # the share of the examples that have another recogniser's words, and no emissions
LONG_TRANSCRIPT = 35  # lines
BULLET_FAULTS = [*Bullets, *[Bullets.NONE] * 5, Bullets.LOOSE]


@dataclass(frozen=True)
class Example:
    name: str
    lines: list[Line]
    truth: np.ndarray  # the frames at which each line starts and ends; NaN if it was never spoken
    evidence: Evidence
    windows: Windows


def line_words(text: str) -> list[str]:
    return Spelling().line(speech_of(text))


def evidence_of(heard: Heard, random: np.random.Generator) -> Evidence:
    tokens = model_faults.half_deaf(heard.emissions, random) if random.random() < 0.4 else heard.emissions
    words = Spelling().stream(tokens.words())
    frames = model_faults.with_misses(heard.frames, heard.lines, random)
    frames = model_faults.with_false_alarms(frames, heard.lines, random)
    frames = model_faults.with_restless_noise(frames, random)
    frames = model_faults.roughened(frames, random)
    if random.random() < STREAMS_ONLY:
        count = random.choice([1, 1, 2, 4])
        return Evidence(
            frames,
            [model_faults.foreign_stream(words, random) for _ in range(count)],
            None,
            heard.activity if random.random() < 0.3 else None,
        )
    others = [model_faults.foreign_stream(words, random)] if random.random() < 0.1 else []
    return Evidence(frames, [words, *others], tokens, heard.activity if random.random() < 0.92 else None)


def faulty_transcript(heard: Heard, other: Heard, random: np.random.Generator) -> list[TrueLine]:
    has_child = any(line.speaker == "CHI" for line in heard.lines)
    lines = as_turns(heard.lines, random) if random.random() < (0.1 if has_child else 0.6) else heard.lines
    lines = with_slips(lines, random) or lines
    foreign = [line._replace(span=None) for line in other.lines]
    lines = with_replacements(lines, foreign, random)
    chance = random.random()
    if chance < 0.12:
        lines = partial(lines, 6, random)
    elif chance < 0.3:
        lines = partial(lines, max(3, int(len(lines) * random.uniform(0.25, 0.7))), random)
    elif chance < 0.35:  # only one speaker was transcribed
        speaker = "CHI" if has_child else lines[0].speaker
        lines = [line for line in lines if line.speaker == speaker]
    elif chance < 0.42:  # the transcript is of another recording
        lines = partial(foreign, random.choice([10, len(lines)]), random)
    elif chance < 0.45:  # the recording stops early, or starts late
        lines = [*lines, *foreign[:15]] if random.random() < 0.5 else [*foreign[:15], *lines]
    return with_bullets(lines, BULLET_FAULTS[random.integers(len(BULLET_FAULTS))], random)


def _share_lines(first: Heard, second: Heard) -> bool:
    long_lines = {line.text for line in first.lines if line.text.count(" ") > 3}
    return any(line.text in long_lines for line in second.lines)


def examples_of(recording: Heard, others: list[Heard], count: int, random: np.random.Generator) -> list[Example]:
    """A recording of few lines gives half as many again, so that families do not outweigh the other kinds."""
    examples = []
    corpus = recording.name.split("/")[2]
    alike = [other for other in others if corpus in other.name and not _share_lines(recording, other)] or others
    for number in range(count if len(recording.lines) > LONG_TRANSCRIPT else count * 3 // 2):
        heard = spontaneous(recording, random)
        evidence = evidence_of(heard, random)
        other = alike[random.integers(len(alike))]
        said = [line for line in faulty_transcript(heard, other, random) if line_words(line.text)]
        lines = []
        for before, line in zip([None, *said], said, strict=False):
            overlaps = bool(before and before.span and line.span and line.span.start_ms < before.span.end_ms)
            is_marked = random.random() < (0.3 if overlaps else 0.01) and number % 2 == 1
            is_child = line.speaker in CHILDREN
            age_months = heard.age_months if line.speaker == "CHI" else None
            lines.append(Line(line.speaker, tuple(line_words(line.text)), line.bullet, is_marked, is_child, age_months))
        truth = np.array([line.span or (np.nan, np.nan) for line in said], float) / FRAME_MS
        if lines:
            windows = find_windows(lines, evidence.streams, evidence.length)
            examples.append(Example(heard.name, lines, truth, evidence, windows))
    return examples
