"""Giving a recording's English lines their phones, and better edges for their words. No line's own times change."""

from collections.abc import Sequence

from childes_aligned.builder.audio.arrays import to_int16
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.phones.sphinx import align_words
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.metadata.languages import ENGLISH
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Timing, Transcript, Word

_CONTEXT_MS = 100  # on each side of a line, so that the model hears how its first word starts and its last one ends
_LONGEST_LINE_MS = 60_000  # the second pass needs memory for each frame times each phone


def with_phones(transcript: Transcript, decision: Decision, recording: Recording) -> Decision:
    """A line that cannot be aligned keeps the word times that it has, and gets a remark."""
    timings = list(decision.timings)
    remarks = list(decision.remarks)
    for index, (line, timing) in enumerate(zip(transcript.utterances, decision.timings, strict=True)):
        if timing.span and line.speech.words and transcript.language_of(line) == ENGLISH.code:
            if refined := _refined(timing, timing.span, line.speech.words, recording):
                timings[index] = refined
            else:
                remarks.append(LeftOut(transcript.recording_id, Reason.NO_PHONES, utterance_index=index))
    return decision._replace(timings=timings, remarks=remarks)


def _refined(timing: Timing, span: Span, words: tuple[str, ...], recording: Recording) -> Timing | None:
    """If the model puts a whole phone in the context, outside the line, it hears the line again without any."""
    if span.duration_ms > _LONGEST_LINE_MS:
        return None
    for context_ms in (_CONTEXT_MS, 0):
        heard = Span(max(0, span.start_ms - context_ms), min(recording.duration_ms, span.end_ms + context_ms))
        aligned = align_words(to_int16(recording.read(heard)), heard.start_ms, words)
        if aligned is None:
            return None
        phones = _cut_to(span, [phone for word in aligned for phone in word.phones])
        if all(phone.span.duration_ms > 0 for phone in phones):
            timed = [Word(text, word.start_ms, word.end_ms) for text, word in zip(words, aligned, strict=True)]
            return timing._replace(words=_cut_to(span, timed), phones=phones)
    return None


def _cut_to(span: Span, pieces: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(Word(text, max(start, span.start_ms), min(end, span.end_ms)) for text, start, end in pieces)
