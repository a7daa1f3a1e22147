"""The passes of the joint decoder: search, learn the voices and the bullets from what is sure, search again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.acoustics import measure
from childes_aligned.curation.align.joint.bullets import BulletModel
from childes_aligned.curation.align.joint.confidence import confidence, cues, fitting
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.script import MOST_WORDS, WILDCARD, Line, lines_of, search_windows
from childes_aligned.curation.align.joint.search import Found, search
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.align.joint.voices import ECHO, NOISE, STRANGER, Echo, Stretch, Voices
from childes_aligned.curation.align.protocol import AlignerInput, Decision, SecondOpinion
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.evaluation.boundaries import EXACT_MS
from childes_aligned.curation.recognisers.windows import FRAME_MS
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Timing, Transcript, Word
from childes_aligned.metadata.statuses import LineStatus

VERIFIED_MS = 500
_SECTION_LINES, _CONTEXT_LINES = 200, 20
_SURE = 0.5
_LEAST_ECHOES, _ECHO_GAP_FRAMES, _ECHO_REACH, _CLEAR_ODDS = 3, 500, 4, 0.6
_STRAY_FRAMES = 6
_DOUBT_MARGIN_MS, _LONGEST_DOUBT_MS = 700, 12_000


class Placed(NamedTuple):
    line: Line
    found: Found
    support: Floats
    cues: list[float]
    confidence: float

    @property
    def span(self) -> Span:
        return Span(self.found.start * FRAME_MS, self.found.end * FRAME_MS)


def align(inputs: AlignerInput, settings: Settings) -> Decision:
    transcript = inputs.transcript
    lines = lines_of(transcript, inputs.spelling)
    if not lines:
        return Decision(_unsearched(transcript))
    if not any(inputs.streams.values()):
        remark = LeftOut(transcript.recording_id, Reason.NO_FIT, "no recogniser heard any word", fault=True)
        return Decision([Timing.unresolved(Reason.NO_FIT)] * len(transcript.utterances), remarks=[remark])
    return Decoder(inputs, lines, settings.joint).run(inputs.second_opinion)


def _unsearched(transcript: Transcript) -> list[Timing]:
    """Each line's timing if it is not among the lines that are searched for."""
    too_long = (len(line.speech.words) > MOST_WORDS // 2 for line in transcript.utterances)
    return [Timing.unresolved(Reason.LINE_TOO_LONG if is_long else Reason.NO_WORDS) for is_long in too_long]


class Decoder:
    def __init__(self, inputs: AlignerInput, lines: Sequence[Line], settings: JointSettings) -> None:
        self.transcript = transcript = inputs.transcript
        self.selected = inputs.selected
        self.lines = lines
        self.settings = settings
        streams = list(inputs.streams.values())
        self.evidence = Evidence(measure(inputs.recording), streams, inputs.emissions(), settings)
        self._windows = search_windows(lines, streams, self.evidence.frames)
        self._voices = Voices(self.evidence)
        self._odds = self._voices.expected(transcript.speakers)
        self._voice_scores = {code: self._weighted(odds, None) for code, odds in self._odds.items()}
        self._bullets = BulletModel()
        self._strangers: list[Stretch] = []
        self._either_voice: set[int] = set()  # lines that two voices say, with nothing to show which is the child
        self.placed: list[Placed] = []

    def run(self, second_opinion: SecondOpinion | None = None) -> Decision:
        self.placed = list(self._search())
        for number in range(1, self.settings.passes):
            if second_opinion and number == self.settings.passes - 1 and (spans := self._doubts()):
                self.evidence.add(second_opinion(spans))
            self._learn(first=number == 1)
            self.placed = list(self._search())
        return self._decision()

    def _search(self) -> Iterator[Placed]:
        """In sections, each with some lines around it, so that memory does not grow with the recording."""
        for first in range(0, len(self.lines), _SECTION_LINES):
            section = slice(max(0, first - _CONTEXT_LINES), first + _SECTION_LINES + _CONTEXT_LINES)
            steps = self.evidence.steps(self.lines[section], self._windows[section], self._voice_scores, self._bullets)
            results = search(steps, EXACT_MS // FRAME_MS)[first - section.start :]
            for line, found in zip(self.lines[first : first + _SECTION_LINES], results, strict=False):
                if found:
                    support = self.evidence.support(line, found)
                    values = cues(line, found, support, self.evidence, self._odds.get(line.speaker))
                    yield Placed(line, found, support, values, confidence(values))

    def _learn(self, first: bool) -> None:
        taken = self._mask([(p.found.start - 3, p.found.end + 8) for p in self.placed])
        own = {p.line.number: (p.found.start, p.found.end) for p in self.placed if p.confidence >= _SURE}
        if first:
            echoes = list(self._echoes())
            # Where lines are echoed, one that was heard only once may well have been heard in the wrong voice.
            echoed = {line.number + step for line, _, _ in echoes for step in range(-_ECHO_REACH, _ECHO_REACH + 1)}
            children = {line.number for line in self.lines if line.speaker in self.selected}
            own = {number: at for number, at in own.items() if number not in echoed or number not in children}
            own |= {line.number: child for line, child, _ in echoes}
            self._strangers = [other for _, _, other in echoes]
        sure = [(line, *own[line.number]) for line in self.lines if line.number in own]
        self._bullets = BulletModel(sure)
        self.evidence.learn_pauses([(p.line.speaker, p.found) for p in self.placed])
        speakers = dict.fromkeys(line.speaker for line, _, _ in sure)
        examples = {code: self._mask([(a, b) for line, a, b in sure if line.speaker == code]) for code in speakers}
        heard = self.evidence.heard
        if self._strangers:
            examples[ECHO] = self._mask(self._strangers) | (heard & ~taken & (not first))
        else:
            examples[STRANGER] = heard & ~taken
        examples[NOISE] = ~ndimage.binary_dilation(heard, iterations=8) & ~taken
        self._voices.learn(examples)
        self._odds |= {c: odds for c in speakers if (odds := self._voices.scores(c)) is not None}
        self._voice_scores = {
            c: self._weighted(odds, self._voices.echo_scores(c, self.settings.voice_cost_limit))
            for c, odds in self._odds.items()
        }

    def _weighted(self, odds: Floats, echo: Floats | None) -> Floats:
        """Transcribed speakers claim their frames with their own lines. Only the voice keeps a line off its echo."""
        settings = self.settings
        scores = settings.voice_weight * np.clip(odds, -settings.voice_cost_limit, settings.voice_bonus_limit)
        return scores if echo is None else scores + settings.echo_weight * echo

    def _echoes(self) -> Iterator[tuple[Line, Stretch, Stretch]]:
        """A child's lines that someone outside the transcript also says: the child's saying, and the other."""
        taken = self._mask([(p.found.start, p.found.end) for p in self.placed])
        for code in self.selected:
            own = [p for p in self.placed if p.line.speaker == code and len(p.line.words) > 1]
            twice = [_said_twice(p, taken) for p in own]
            # A task in which the child repeats gives runs of these. Scattered ones are chance.
            nearby = ndimage.convolve1d(np.array([echo is not None for echo in twice], int), [1] * 9, mode="constant")
            echoes = [echo for echo, count in zip(twice, nearby, strict=True) if echo and count >= _LEAST_ECHOES]
            if len(echoes) >= _LEAST_ECHOES and (odds := self._voices.child_first(echoes)) is not None:
                if abs(odds[0]) < _CLEAR_ODDS:
                    self._either_voice |= set(
                        range(echoes[0][0].number - _ECHO_REACH, echoes[-1][0].number + _ECHO_REACH + 1)
                    )
                yield from (
                    (line, a, b) if first > 0 else (line, b, a)
                    for (line, a, b, _), first in zip(echoes, odds, strict=True)
                )

    def _doubts(self) -> list[Span]:
        """Around the least sure of the children's lines, up to a share of the recording."""
        length_ms = self.evidence.frames * FRAME_MS
        doubtful = [p for p in self.placed if p.line.speaker in self.selected]
        spans, left = [], self.settings.most_doubt_share * length_ms
        for p in sorted((p for p in doubtful if p.confidence < self.settings.doubt_below), key=lambda p: p.confidence):
            span = Span(max(0, p.span.start_ms - _DOUBT_MARGIN_MS), min(length_ms, p.span.end_ms + _DOUBT_MARGIN_MS))
            if span.duration_ms <= min(left, _LONGEST_DOUBT_MS):
                spans.append(span)
                left -= span.duration_ms
        merged: list[Span] = []
        for span in sorted(spans):
            if merged and span.start_ms <= merged[-1].end_ms and span.end_ms - merged[-1].start_ms <= _LONGEST_DOUBT_MS:
                span = Span(merged[-1].start_ms, max(span.end_ms, merged.pop().end_ms))
            merged.append(span)
        return merged

    def _decision(self) -> Decision:
        placed = {p.line.number: p for p in self.placed}
        fits = fitting([_heard_of(line, placed.get(line.number)) for line in self.lines], self.settings.min_fit)
        timings = _unsearched(self.transcript)
        for line, fit in zip(self.lines, fits, strict=True):
            timings[line.number] = self._timing(placed.get(line.number)) if fit else Timing.unresolved(Reason.NO_FIT)
        abstained = [
            p.span for p in self.placed if timings[p.line.number].span is None and p.line.speaker not in self.selected
        ]
        misfits = [line.number for line, fit in zip(self.lines, fits, strict=True) if not fit]
        remarks = []
        if misfits:
            detail = f"{len(misfits)} of {len(fits)} lines, between lines {misfits[0]} and {misfits[-1]}, are not heard"
            fault = len(misfits) > len(fits) // 5
            remarks.append(LeftOut(self.transcript.place.recording_id, Reason.NO_FIT, detail, fault))
        return Decision(timings, [*abstained, *self._other_voices()], remarks)

    def _timing(self, placed: Placed | None) -> Timing:
        if placed is None:
            return Timing.unresolved(Reason.NOT_FOUND)
        if placed.line.number in self._either_voice and placed.line.speaker in self.selected:
            return Timing.unresolved(Reason.TWO_VOICES)
        sureness = round(placed.confidence, 3)
        if placed.confidence < self.settings.min_confidence:
            return Timing.unresolved(Reason.LOW_CONFIDENCE, confidence=sureness)
        line, span = placed.line, placed.span
        near = line.bullet and all(abs(a - b) <= VERIFIED_MS for a, b in zip(line.bullet, span, strict=True))
        frames = placed.found.word_frames.tolist()
        words = tuple(Word(word, a * FRAME_MS, b * FRAME_MS) for word, (a, b) in zip(line.words, frames, strict=True))
        return Timing(span, LineStatus.VERIFIED if near else LineStatus.RECOVERED, None, sureness, words=words)

    def _other_voices(self) -> Iterator[Span]:
        """Speech that is not in a target child's voice, whether the transcript has it or not."""
        evidence, targets = self.evidence, self.selected
        odds = [o for code in targets if (o := self._voices.odds(code, [NOISE])) is not None]
        child = np.max(odds, axis=0) if odds else np.zeros(evidence.frames)
        own = self._mask([(p.found.start - 2, p.found.end + 4) for p in self.placed if p.line.speaker in targets])
        speech = (evidence.active > 0.4) & (evidence.heard | (evidence.sound.voicing > 0.5))
        labels, _ = ndimage.label(ndimage.binary_closing(speech & ~own, np.ones(5)) & ~own)
        for (run,) in ndimage.find_objects(labels):
            # What runs on from the child's line in the child's voice is more likely a missed edge than a stranger.
            joined = own[max(0, run.start - 3) : run.stop + 3].any()
            if run.stop - run.start >= _STRAY_FRAMES and np.median(child[run]) < (-0.5 if joined else 1):
                yield Span(run.start * FRAME_MS, run.stop * FRAME_MS)

    def _mask(self, stretches: Sequence[Stretch]) -> NDArray[np.bool_]:
        mask = np.zeros(self.evidence.frames, bool)
        for start, end in stretches:
            mask[max(0, start) : end] = True
        return mask


def _said_twice(placed: Placed, taken: NDArray[np.bool_]) -> Echo | None:
    if (found := placed.found).rival is None:
        return None
    start, end, score = found.rival
    a, b = sorted([found.rival, (found.start, found.end, found.score)])
    if taken[start:end].mean() > 0.2 or b[0] - a[1] > _ECHO_GAP_FRAMES or score < max(0.35 * found.score, 10):
        return None
    return Echo(placed.line, a[:2], b[:2], a[2] / (a[1] - a[0]) - b[2] / (b[1] - b[0]))


def _heard_of(line: Line, placed: Placed | None) -> tuple[float, int]:
    """How many of a line's words were heard, and how many there are. Half-alike words are found anywhere."""
    known = [word != WILDCARD for word in line.words]
    return float((placed.support.max(axis=0)[known] ** 2).sum()) if placed else 0.0, sum(known)
