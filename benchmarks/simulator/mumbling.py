"""The edges of spontaneous lines, which no synthetic or reading voice has.

People swallow a first or last word, add a soft `yeah` or `so` after a pause, and let a line trail off into a laugh or
a breath that its transcriber counts as part of it. These are imitated in what the models heard, and not in the sound.
"""

from dataclasses import replace

import numpy as np

from benchmarks.simulator.heard import CHILDREN, Heard
from benchmarks.simulator.model_faults import muffled
from benchmarks.simulator.transcripts import TrueLine
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import Span

SMALL_WORDS = ["yeah", "yeah", "so", "um", "uh", "and", "okay", "well", "right", "oh", "but", "hm", "you know", "i"]
TOKEN_DELAY_MS = 80


class Mumbler:
    """Changes copies of one recording's evidence, a line at a time."""

    def __init__(self, heard: Heard, random: np.random.Generator) -> None:
        self.heard = heard
        self.random = random
        self.frames = Frames(*(column.copy() for column in heard.frames))
        self.tracks = heard.activity.tracks.copy()
        self.muffling_nats = np.zeros(len(heard.emissions.costs))
        self.voices = np.zeros(len(self.tracks) + 1, int)
        for line in heard.lines:
            self.voices[_frames(line.span)] += 1

    def result(self, lines: list[TrueLine]) -> Heard:
        return replace(
            self.heard,
            lines=sorted(lines, key=lambda line: line.span),
            frames=self.frames,
            emissions=muffled(self.heard.emissions, self.muffling_nats),
            activity=Activity(self.tracks, self.heard.activity.overlap),
        )

    def swallow(self, line: TrueLine, at_start: bool) -> None:
        length_ms = int(self.random.uniform(200, min(1000, line.span.duration_ms / 2)))
        start, end = line.span
        part = Span(start, start + length_ms) if at_start else Span(end - length_ms, end)
        times = self.heard.emissions.starts_ms - TOKEN_DELAY_MS
        self.muffling_nats[(times >= part.start_ms) & (times < part.end_ms)] = self.random.uniform(3, 14)
        own = _frames(part)
        if self.voices[own].max() == 1 and self.random.random() < 0.6:
            around = slice(max(0, own.start - 4), own.stop + 4)
            loudness = self.random.uniform(0.1, 1)
            self.frames.speech[own] *= loudness
            self.tracks[own] *= self.random.uniform(loudness, 1)
            edges = self.frames.start if at_start else self.frames.end
            edges[around] *= self.random.uniform(0.05, 0.7)
            _mark(edges, own.stop if at_start else own.start, self.random.uniform(0.1, 0.7))

    def add_word(self, line: TrueLine, room: Span, at_start: bool) -> TrueLine:
        pause_ms = int(self.random.lognormal(np.log(250), 1.1))
        length_ms = int(self.random.uniform(160, 420))
        start = line.span.start_ms - pause_ms - length_ms if at_start else line.span.end_ms + pause_ms
        word = Span(start, start + length_ms)
        if word.start_ms < room.start_ms or word.end_ms > room.end_ms:
            return line
        own = _frames(word)
        if not self.voices[own].any():
            self.frames.speech[own] = np.maximum(self.frames.speech[own], self.random.uniform(0.1, 1))
        _mark(self.frames.start, own.start, self.random.uniform(0, 0.4))
        _mark(self.frames.end, own.stop, self.random.uniform(0, 0.4))
        span = Span(min(word.start_ms, line.span.start_ms), max(word.end_ms, line.span.end_ms))
        track = self.tracks[_frames(line.span)].sum(axis=0).argmax()
        held = _frames(span) if self.random.random() < 0.5 else own
        self.tracks[held, track] = np.maximum(self.tracks[held, track], self.random.uniform(0, 0.9))
        text = self.random.choice(SMALL_WORDS)
        return TrueLine(line.speaker, f"{text} {line.text}" if at_start else f"{line.text} {text}", span)

    def trail_off(self, line: TrueLine, room: Span, at_start: bool) -> TrueLine:
        extra_ms = int(self.random.exponential(450))
        start, end = line.span
        if at_start:
            return line._replace(span=Span(max(room.start_ms, start - extra_ms), end))
        return line._replace(span=Span(start, min(room.end_ms, end + extra_ms)))


def spontaneous(heard: Heard, random: np.random.Generator) -> Heard:
    """Talk among adults alone is always spontaneous. Other recordings may be read or prompted."""
    mumbler = Mumbler(heard, random)
    rate = random.uniform(0.15, 0.4) if heard.age_months is None else random.choice([0, 0.1, 0.2])
    lines = list(heard.lines)
    for number, line in enumerate(lines):
        if line.speaker in CHILDREN:  # the recogniser already misses much of what they say
            continue
        room = _room(lines, number, (len(heard.frames.speech) - 2) * FRAME_MS)
        for at_start in (True, False):
            if random.random() < rate and heard.lines[number].span.duration_ms > 700:
                mumbler.swallow(heard.lines[number], at_start)
            chance = random.random()
            if chance < rate / 3:
                line = mumbler.add_word(line, room, at_start)
            elif chance < rate / 3 + rate * (0.2 if at_start else 0.6):
                line = mumbler.trail_off(line, room, at_start)
        lines[number] = line
    return mumbler.result(lines)


def _room(lines: list[TrueLine], number: int, duration_ms: int) -> Span:
    """Between the speaker's lines before and after."""
    speaker = lines[number].speaker
    before = [line.span.end_ms for line in lines[:number] if line.speaker == speaker]
    after = [line.span.start_ms for line in lines[number + 1 :] if line.speaker == speaker]
    return Span(max(before, default=0), max(lines[number].span.end_ms, min(after, default=duration_ms)))


def _frames(span: Span) -> slice:
    return slice(span.start_ms // FRAME_MS, span.end_ms // FRAME_MS)


def _mark(edges: np.ndarray, frame: int, strength: float) -> None:
    """A peak, as the frame network gives one."""
    near = np.clip(frame + np.arange(-2, 3), 0, len(edges) - 1)
    edges[near] = np.maximum(edges[near], strength * np.array([0.3, 0.7, 1, 0.7, 0.3]))
