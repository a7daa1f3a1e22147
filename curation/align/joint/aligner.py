"""The joint aligner, from a transcript and what was heard to a decision about each line."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from childes_aligned.curation.align.joint.doubts import doubtful_spans, with_second_opinion
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Line, lines_of
from childes_aligned.curation.align.joint.other_speech import other_speech
from childes_aligned.curation.align.joint.placing import Place, kept_lines, place_lines
from childes_aligned.curation.align.joint.scorer import load_weights
from childes_aligned.curation.align.joint.word_times import word_times
from childes_aligned.curation.align.protocol import AlignerInput, Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Timing
from childes_aligned.metadata.statuses import LineStatus

_VERIFIED_MS = 500
_MISFIT_LINES = 8  # so many in a row with no likely place are taken not to be of this audio
_FAULTY_SHARE = 0.2


def align(inputs: AlignerInput, settings: Settings) -> Decision:
    transcript = inputs.transcript
    numbered = lines_of(transcript, inputs.spelling)
    lines = list(numbered.values())
    timings = [
        Timing.unresolved(Reason.LINE_TOO_LONG if inputs.spelling.line(utterance.speech) else Reason.NO_WORDS)
        for utterance in transcript.utterances
    ]
    if not lines:
        return Decision(timings)

    streams = list(inputs.streams.values())
    evidence_from = partial(Evidence, inputs.frames(), emissions=inputs.tokens(), activity=inputs.activity())
    evidence = evidence_from(streams)
    places = place_lines(lines, evidence, load_weights(), settings.joint.passes)
    if inputs.second_opinion:
        selected = [place for line, place in zip(lines, places, strict=True) if line.speaker in inputs.selected]
        if spans := doubtful_spans(selected, inputs.recording.duration_ms, settings.joint):
            streams.append(with_second_opinion(streams[0], spans, inputs.second_opinion(spans)))
            evidence = evidence_from(streams)
            places = place_lines(lines, evidence, load_weights(), settings.joint.passes)

    kept = kept_lines(lines, places, settings.joint)
    misfits = set(_misfits(places))
    for position, (number, line) in enumerate(numbered.items()):
        if place := kept[position]:
            timings[number] = _timing(line, place, evidence)
        elif position in misfits:
            timings[number] = Timing.unresolved(Reason.NO_FIT)
        elif doubted := places[position]:
            timings[number] = Timing.unresolved(Reason.LOW_CONFIDENCE, confidence=round(doubted.confidence, 3))
        else:
            timings[number] = Timing.unresolved(Reason.NOT_FOUND)
    remarks = _remarks(transcript.recording_id, timings, len(lines))
    return Decision(timings, other_speech(places, kept, evidence), remarks)


def _timing(line: Line, place: Place, evidence: Evidence) -> Timing:
    agrees = line.bullet and all(abs(a - b) <= _VERIFIED_MS for a, b in zip(line.bullet, place.span, strict=True))
    status = LineStatus.VERIFIED if agrees else LineStatus.RECOVERED
    words = word_times(line, place.start, place.end, evidence)
    return Timing(place.span, status, confidence=round(place.confidence, 3), words=words)


def _misfits(places: Sequence[Place | None]) -> Iterator[int]:
    is_lost = [place is None or not place.is_likely for place in places]
    for lost, group in groupby(range(len(places)), key=is_lost.__getitem__):
        run = list(group)
        if lost and len(run) >= min(_MISFIT_LINES, max(len(places), _MISFIT_LINES // 2)):
            yield from run


def _remarks(recording_id: str, timings: Sequence[Timing], lines: int) -> list[LeftOut]:
    misfits = [number for number, timing in enumerate(timings) if timing.reason == Reason.NO_FIT]
    if not misfits:
        return []
    detail = f"{len(misfits)} of {lines} lines, between lines {misfits[0]} and {misfits[-1]}, are not heard"
    return [LeftOut(recording_id, Reason.NO_FIT, detail, fault=len(misfits) > _FAULTY_SHARE * lines)]
