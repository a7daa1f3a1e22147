"""Taking a transcript's own bullets as its times."""

from childes_aligned.curation.align.protocol import AlignerInput, Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import MAX_RECORDING_MS, SHORTEST_LINE_MS, Span, Timing, Transcript, Utterance
from childes_aligned.metadata.statuses import LineStatus

_LONGEST_MS = 30_000
_LONGEST_PER_WORD_MS = 1000
_OVERSHOOT_MS = 300  # the last bullet often ends a moment after the sound
_NO_BULLET = Timing.unresolved(Reason.NO_BULLET)


def align(inputs: AlignerInput, settings: Settings) -> Decision:
    return Decision(own_bullets(inputs.transcript, inputs.recording.duration_ms))


def own_bullets(transcript: Transcript, duration_ms: int | None) -> list[Timing]:
    end_ms = duration_ms or MAX_RECORDING_MS
    return [_timing(line, line.bullet, end_ms) if line.bullet else _NO_BULLET for line in transcript.utterances]


def _timing(line: Utterance, bullet: Span, media_end_ms: int) -> Timing:
    start, end = bullet
    if start < 0 or end <= start:
        return Timing.unresolved(Reason.BULLET_BACKWARDS)
    if end - start < SHORTEST_LINE_MS:
        return Timing.unresolved(Reason.BULLET_TOO_SHORT)
    if end - start > _LONGEST_MS and end - start > _LONGEST_MS + _LONGEST_PER_WORD_MS * line.text.count(" "):
        return Timing.unresolved(Reason.BULLET_TOO_LONG)
    if end <= media_end_ms:
        return Timing(bullet, LineStatus.ORIGINAL)
    if end <= media_end_ms + _OVERSHOOT_MS and start + SHORTEST_LINE_MS <= media_end_ms:
        return Timing(Span(start, media_end_ms), LineStatus.ORIGINAL)
    return Timing.unresolved(Reason.BULLET_PAST_THE_END)
