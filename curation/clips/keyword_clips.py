"""The keyword clips of one recording."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.edits import apply_corrections, follow_edits
from childes_aligned.curation.clips.keyword_windows import Phrase, WindowKind, WordCheck, folded, holds, windows_on
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.clips.silence import is_silent
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.history.stored_timings import stored_rows, timings_of
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.results import Result, result_of, with_columns
from childes_aligned.curation.release.runner import Outcome
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.curation.release.tasks import media_of
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Span, Timing, Transcript, Word
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.formats import read_transcript
from childes_aligned.metadata.transcripts.selection import Selection

_AROUND_BULLET_MS = 300
_LONGEST_HEARD_MS = 20_000
_RECENT_CLIPS = 8  # how far back a clip is compared with others of its word


class _Hit(NamedTuple):
    line: int
    phrase: Phrase


class _LabelledClip(NamedTuple):
    clip: Clip
    label: str
    check: WordCheck


@dataclass(frozen=True)
class KeywordFinder:
    labels: Mapping[Phrase, str]  # each phrase as the user wrote it
    window: WindowKind
    window_ms: int
    selection: Selection
    root: MediaRoot | None
    times: Path | None  # a curated release
    model: Model | None
    store: StreamStore

    def work(self, source: Source, saved: SavedResults, edits: Edits) -> Outcome:
        transcript = read_transcript(source, self.selection)
        hits = list(self._hits(transcript))
        if not hits:
            return None
        curated = _curated_timings(self.times, transcript) if self.times else None
        spans = [timing.span for timing in curated] if curated else [line.bullet for line in transcript.utterances]
        needs_media = edits or any(spans[hit.line] for hit in hits)
        media = media_of(transcript, self.root) if self.root and needs_media else None
        if isinstance(media, LeftOut):
            return media
        followed = follow_edits(transcript, edits, media)

        def make() -> Result:
            with Recording(media) if media else nullcontext() as recording:
                timings = curated or own_bullets(transcript, recording.duration_ms if recording else None)
                return self._result(
                    transcript, hits, apply_corrections(Decision(timings), followed.corrections).timings, recording
                )

        def options() -> object:
            model = self.model and self.model.record
            return self.labels, self.window, self.window_ms, self.selection, curated, followed.corrections, model

        return (saved.reuse_or_make(transcript, media, options, make) if media else make()).with_edits(followed)

    def _hits(self, transcript: Transcript) -> Iterator[_Hit]:
        speakers = self.selection.speakers(transcript)
        for number, line in enumerate(transcript.utterances):
            if line.speaker in speakers:
                words = folded(line.speech.words)
                yield from (_Hit(number, phrase) for phrase in self.labels if holds(words, phrase))

    def _result(
        self, transcript: Transcript, hits: Sequence[_Hit], timings: Sequence[Timing], recording: Recording | None
    ) -> Result:
        name = transcript.recording_id
        end_ms = recording.duration_ms if recording else MAX_RECORDING_MS
        heard = self._listen(name, recording, [span for hit in hits if (span := timings[hit.line].span)])
        found: list[_LabelledClip] = []
        left_out = []
        for number, phrase in hits:
            label = self.labels[phrase]
            line = transcript.utterances[number]
            timing = timings[number]
            windows = list(windows_on(phrase, timing, heard, self.window, self.window_ms, end_ms))
            audible = [
                w for w in windows if not (recording and is_silent(recording, w.span, ClipSettings.silence_dbfs))
            ]
            if not audible:
                reason = Reason.NEAR_SILENT if windows else timing.reason or Reason.NO_TIME_FOR_WORD
                left_out.append(LeftOut(name, reason, label, utterance_index=number))
            for span, check in audible:
                if _repeats(span, label, found):
                    left_out.append(LeftOut(name, Reason.OVERLAPS_SAME_WORD, label, utterance_index=number))
                else:
                    clip = Clip("general", span, span, line.text, line.speaker, (number,), timing.confidence)
                    found.append(_LabelledClip(clip._replace(language=transcript.language_of(line)), label, check))
        result = result_of(transcript, timings, [item.clip for item in found], left_out, recording)
        return with_columns(result, label=[item.label for item in found], word_check=[item.check for item in found])

    def _listen(self, name: str, recording: Recording | None, lines: Sequence[Span]) -> list[Word]:
        """Only the lines that hold a word are heard, so hours of recordings take minutes."""
        if not (self.model and recording and lines):
            return []
        around = set()
        for start, end in lines:
            last = min(recording.duration_ms, end + _AROUND_BULLET_MS, start + _LONGEST_HEARD_MS)
            around.add(Span(max(0, start - _AROUND_BULLET_MS), last))
        return Listener(name, recording.path, self.store).second_opinion(self.model, sorted(around))


def _repeats(span: Span, label: str, found: Sequence[_LabelledClip]) -> bool:
    """Whether over half of a span is in an earlier clip of the same word."""
    earlier = (item.clip.span for item in found[-_RECENT_CLIPS:] if item.label == label)
    return any(2 * span.overlap_ms(other) > span.duration_ms for other in earlier)


def _curated_timings(folder: Path, transcript: Transcript) -> list[Timing]:
    release = Release(folder)
    rows = stored_rows(release, [transcript.recording_id])[transcript.recording_id]
    if not rows:
        return [Timing.unresolved(Reason.NOT_CURATED)] * len(transcript.utterances)
    return timings_of(release, rows, transcript)
