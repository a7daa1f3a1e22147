"""The steps that every recording goes through, whichever method gives its times."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.clips.merging import Clip, ClipSettings, asr_clips, general_clips
from childes_aligned.curation.release.results import Result, result_of
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, InputError, MediaError, UsageError
from childes_aligned.metadata.records import LeftOut, Span, Timing, Transcript
from childes_aligned.metadata.storage.sources import Source

CONFIGS = ("general", "asr")
_POOL_SOURCES = 200  # fewer transcripts are read before a worker would have started


class Decision(NamedTuple):
    timings: Sequence[Timing]
    other_speech: Sequence[Span] = ()  # talk that is not in the transcript
    remarks: Sequence[LeftOut] = ()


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


def fingerprint_of(recording: Recording | None, clips: Sequence[Clip]) -> bytes | None:
    first_ms = min((clip.span.start_ms for clip in clips), default=None)
    return fingerprint.take(recording, first_ms) if recording else None


def is_silent(recording: Recording, span: Span, dbfs: float) -> bool:
    """Whether no quarter of a second is louder than this. The first one that is read nearly always settles it."""
    pieces = (Span(start, min(start + 250, span.end_ms)) for start in range(span.start_ms, span.end_ms, 250))
    return all(recording.read(piece, exact=False).var() < 10 ** (dbfs / 10) for piece in pieces)


def jobs_for_transcripts(sources: Sequence[Source], root: MediaRoot | None, jobs: int | None) -> int | None:
    return 1 if jobs is None and len(sources) < _POOL_SOURCES and (root is None or root.is_small) else jobs


def not_english(transcript: Transcript) -> LeftOut | None:
    if transcript.languages[:1] == ("eng",):
        return None
    return LeftOut(transcript.place.recording_id, "not English", ", ".join(transcript.languages) or "no @Languages")


def media_of(transcript: Transcript, root: MediaRoot) -> Path | LeftOut:
    """A transcript that says that it has no recording is not at fault for having none."""
    try:
        return root.find(transcript.place)
    except MediaError as error:
        if error.status == "missing" and not transcript.has_media:
            return LeftOut(transcript.place.recording_id, "no recording", "the @Media header lists none")
        return failure(transcript.place.recording_id, error)


def failure(recording_id: str, error: ChildesAlignedError) -> LeftOut:
    if isinstance(error, MediaError):
        return LeftOut(recording_id, f"media {error.status}", str(error), fault=True)
    if isinstance(error, DefectError):
        return LeftOut(recording_id, "defect", str(error), fault=True)
    return LeftOut(recording_id, "unreadable" if isinstance(error, InputError) else "failed", str(error), fault=True)


def sort_out(outcomes: Iterable[Result | LeftOut]) -> tuple[list[Result], list[LeftOut]]:
    """The results, and what gave none. Two files with one id, such as x.cha and x.CHA, are both left out."""
    results: dict[str, list[Result]] = {}
    skipped = []
    for outcome in outcomes:
        if isinstance(outcome, Result):
            results.setdefault(outcome.place.recording_id, []).append(outcome)
        else:
            skipped.append(outcome)
    twice = [LeftOut(n, "listed twice", "two transcripts have this id", True) for n, r in results.items() if len(r) > 1]
    return [found[0] for found in results.values() if len(found) == 1], skipped + twice
