"""The default filter of the `asr` config: a clip stays unless it may be misplaced or holds other talk.

It runs no model. It reads what the aligner's recogniser already heard, and never objects that a word was not heard.
"""

from bisect import bisect_left
from collections.abc import Sequence

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.settings import AsrSettings
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Timing, Transcript, Word

_SLACK_MS = 400  # between where the aligner puts a word and where the recogniser does
# A toddler's word may be heard as several, so only this much more than the text is too much.
_MOST_LETTERS_FACTOR = 2
_MOST_EXTRA_LETTERS = 12


class PlacementFilter:
    def __init__(
        self,
        settings: AsrSettings,
        transcript: Transcript,
        timings: Sequence[Timing],
        stream: Sequence[Word],
        spelling: Spelling,
    ) -> None:
        self._settings = settings
        self._spelling = spelling
        self._heard = sorted(stream, key=lambda word: word.start_ms)
        said = [
            (word, line.speaker)
            for line, timing in zip(transcript.utterances, timings, strict=True)
            for word in timing.words
        ]
        self._said = sorted(said, key=lambda pair: pair[0].start_ms)

    def __call__(self, _: Recording, recording_id: str, clips: Sequence[Clip]) -> tuple[list[Clip], list[LeftOut]]:
        kept = []
        left_out = []
        for clip in clips:
            heard = self._heard_in(clip.span)
            if reason := self._objection(clip, heard):
                left_out += clip.left_out(recording_id, reason, f"heard: {' '.join(heard)}")
            else:
                kept.append(clip)
        return kept, left_out

    def _objection(self, clip: Clip, heard: Sequence[str]) -> Reason | None:
        if clip.confidence is not None and clip.confidence < self._settings.min_confidence:
            return Reason.LOW_CONFIDENCE
        own = self._spelling.words(clip.text)
        intruders = self._others_words(clip) - set(own)
        if sum(word in intruders for word in heard) > self._settings.max_other_words:
            return Reason.OTHER_TALK
        if len("".join(heard)) > _MOST_LETTERS_FACTOR * len("".join(own)) + _MOST_EXTRA_LETTERS:
            return Reason.EXTRA_WORDS_HEARD
        return None

    def _heard_in(self, span: Span) -> list[str]:
        first, last = (bisect_left(self._heard, edge, key=lambda word: word.start_ms) for edge in span)
        return [word.text for word in self._heard[first:last] if word.end_ms <= span.end_ms]

    def _others_words(self, clip: Clip) -> set[str]:
        """What the transcript has other speakers say during a clip."""
        edges = (clip.span.start_ms - _SLACK_MS, clip.span.end_ms + _SLACK_MS)
        first, last = (bisect_left(self._said, edge, key=lambda pair: pair[0].start_ms) for edge in edges)
        return {word.text for word, speaker in self._said[first:last] if speaker != clip.speaker}
