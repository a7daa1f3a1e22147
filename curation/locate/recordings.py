"""The clips that were traced to one recording, as its part of a release."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.locate.traces import Fate, Trace
from childes_aligned.curation.release.results import Result, result_of, with_columns
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Transcript
from childes_aligned.metadata.release.schema import MANUAL_EDIT
from childes_aligned.metadata.transcripts.selection import Selection

_REASONS = {
    Fate.MANUAL_EDIT: Reason.MANUAL_EDIT,
    Fate.COPY: Reason.CLIP_IS_A_COPY,
    Fate.DROPPED: Reason.CLIP_MATCHES_POORLY,
}


class TracedRecording(NamedTuple):
    transcript: Transcript
    media: Path
    traces: Sequence[Trace]  # in order of time

    @property
    def recording_id(self) -> str:
        return self.transcript.recording_id

    def result(self, saved: SavedResults, edits: Edits) -> Result:
        return saved.reuse_or_make(self.transcript, self.media, lambda: self.traces, self._new_result)

    def said_by(self, span: Span) -> tuple[str, tuple[int, ...]]:
        """The speaker and the index of the selected line that overlaps a span most, if any line does."""
        speakers = Selection().speakers(self.transcript) or ["CHI"]
        lines = self.transcript.utterances
        overlaps = [
            (timing.span.overlap_ms(span), index)
            for index, timing in enumerate(own_bullets(self.transcript, None))
            if timing.span and lines[index].speaker in speakers
        ]
        shared_ms, index = max(overlaps, default=(0, 0))
        return (lines[index].speaker, (index,)) if shared_ms else (speakers[0], ())

    def _new_result(self) -> Result:
        kept = [trace for trace in self.traces if trace.outcome.is_kept]
        left_out = [
            LeftOut(self.recording_id, _REASONS[trace.outcome], trace.clip)
            for trace in self.traces
            if trace.outcome != Fate.RECUT
        ]
        with Recording(self.media) as recording:
            clips = [self._clip(trace, recording.duration_ms) for trace in kept]
            timings = own_bullets(self.transcript, recording.duration_ms)
            result = result_of(self.transcript, timings, clips, left_out, recording)
        return with_columns(
            result,
            label=[trace.label for trace in kept],
            match=[trace.match for trace in kept],
            score=[trace.score for trace in kept],
            source_clip=[trace.clip for trace in kept],
        )

    def _clip(self, trace: Trace, media_end_ms: int) -> Clip:
        span = Span(trace.span.start_ms, min(trace.span.end_ms, media_end_ms))
        speaker, indices = self.said_by(span)
        config = "general" if trace.outcome == Fate.RECUT else MANUAL_EDIT
        return Clip(config, span, span, trace.label, speaker, indices)
