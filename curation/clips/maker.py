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
from childes_aligned.curation.release.results import Result, fingerprint_of, result_of
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import LeftOut, Transcript

CONFIGS = ("general", "asr")


AsrFilter = Callable[[Recording, str, Sequence[Clip]], tuple[list[Clip], list[LeftOut]]]


@dataclass(frozen=True)
class ClipMaker:
    configs: tuple[str, ...]
    settings: ClipSettings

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
        name, duration_ms = transcript.place.recording_id, recording.duration_ms if recording else None
        general, left_out = general_clips(
            transcript, decision.timings, decision.other_speech, duration_ms, self.settings
        )
        left_out += decision.remarks
        if not transcript.targets:
            left_out.append(LeftOut(name, "no target child"))
        if recording:
            silent = {clip for clip in general if is_silent(recording, clip.speech, self.settings.silence_dbfs)}
            left_out += [
                row._replace(config=None) for c in general if c in silent for row in c.left_out(name, "near-silent")
            ]
            general = [clip for clip in general if clip not in silent]
        clips = general if "general" in self.configs else []
        if "asr" in self.configs:
            asr, unlabelled = asr_clips(transcript, general)
            asr, unheard = asr_filter(recording, name, asr) if asr_filter and recording else (asr, [])
            clips, left_out = clips + asr, left_out + unlabelled + unheard
        return result_of(transcript, decision.timings, clips, left_out, duration_ms, fingerprint_of(recording, clips))
