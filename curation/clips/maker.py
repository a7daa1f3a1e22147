"""From an aligner's decision to a recording's clips in each config."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.asr import asr_clips
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.merging import general_clips
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.clips.silence import is_silent
from childes_aligned.curation.release.results import Result, result_of
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.transcripts.selection import Selection

CONFIGS = ("general", "asr")


AsrFilter = Callable[[Recording, str, Sequence[Clip]], tuple[list[Clip], list[LeftOut]]]


@dataclass(frozen=True)
class ClipMaker:
    configs: tuple[str, ...]
    settings: ClipSettings
    selection: Selection

    def __post_init__(self) -> None:
        if not self.configs or set(self.configs) - set(CONFIGS):
            raise UsageError(f"The configs are general and asr, not {','.join(self.configs)!r}.")

    def result(
        self,
        transcript: Transcript,
        decision: Decision,
        recording: Recording | None,
        asr_filter: AsrFilter | None = None,
    ) -> Result:
        name = transcript.recording_id
        duration_ms = recording.duration_ms if recording else None
        general, left_out = general_clips(transcript, self.selection, decision, duration_ms, self.settings)
        left_out += decision.remarks
        if not self.selection.speakers(transcript):
            left_out.append(self.selection.nobody_in(transcript))
        audible = []
        for clip in general:
            if recording and is_silent(recording, clip.speech, self.settings.silence_dbfs):
                left_out += [row._replace(config=None) for row in clip.left_out(name, Reason.NEAR_SILENT)]
            else:
                audible.append(clip)
        clips = list(audible) if "general" in self.configs else []
        if "asr" in self.configs:
            asr, unlabelled = asr_clips(transcript, audible)
            left_out += unlabelled
            if asr_filter and recording:
                asr, unheard = asr_filter(recording, name, asr)
                left_out += unheard
            clips += asr
        return result_of(transcript, decision.timings, clips, left_out, recording)
