"""Taking a transcript's own bullets as its times."""

from childes_aligned.metadata.records import MAX_RECORDING_MS, Span, Timing, Transcript, Utterance

_LONGEST_MS, _LONGEST_PER_WORD_MS = 30_000, 1000
_SHORTEST_MS = 50
_OVERSHOOT_MS = 300  # the last bullet often ends a moment after the sound
PAST_THE_END = "bullet past the end of the media"
_NO_BULLET = Timing(None, "unresolved", "no bullet")


def own_bullets(transcript: Transcript, duration_ms: int | None) -> list[Timing]:
    end_ms = duration_ms or MAX_RECORDING_MS
    return [_timing(line, line.bullet, end_ms) if line.bullet else _NO_BULLET for line in transcript.utterances]


def _timing(line: Utterance, bullet: Span, media_end_ms: int) -> Timing:
    start, end = bullet
    if start < 0 or end <= start:
        reason = "bullet ends before it starts"
    elif end - start < _SHORTEST_MS:
        reason = "bullet too short for speech"
    elif end - start > _LONGEST_MS and end - start > _LONGEST_MS + _LONGEST_PER_WORD_MS * line.text.count(" "):
        reason = "bullet too long for its words"
    elif end <= media_end_ms:
        return Timing(bullet, "original")
    elif end <= media_end_ms + _OVERSHOOT_MS and start + _SHORTEST_MS <= media_end_ms:
        return Timing(Span(start, media_end_ms), "original")
    else:
        reason = PAST_THE_END
    return Timing(None, "unresolved", reason)
