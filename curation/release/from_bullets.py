"""The work of `import` on transcripts, whose own bullets become the times."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workload
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.edits import Correction, apply_corrections, follow_edits
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.runner import TRANSCRIPTS_PER_BATCH, Outcome, ReleaseJob
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.curation.release.tasks import media_of, other_language
from childes_aligned.metadata.errors import MediaError, clock
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.release.info import Choices, ReleaseInfo
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.formats import read_transcript

_MOST_STRAY_BULLETS = 2  # past the end of the media. More say that the file is cut short, though its header does not


def bullets_job(
    sources: Sequence[Source], maker: ClipMaker, choices: Choices, root: MediaRoot | None
) -> ReleaseJob[Source]:
    asr_checked = False if "asr" in maker.configs else None
    info = ReleaseInfo("bullets", {"clips": asdict(maker.settings)}, asr_checked=asr_checked, choices=choices)
    return ReleaseJob(
        label="Importing",
        items=sorted(sources, key=lambda source: -source.size),
        work=partial(_work, maker, root),
        info=lambda: info,
        workload=Workload(root.files if root else (), len(sources)),
        batch=1 if root else TRANSCRIPTS_PER_BATCH,
    )


def _work(maker: ClipMaker, root: MediaRoot | None, source: Source, saved: SavedResults, edits: Edits) -> Outcome:
    transcript = read_transcript(source, maker.selection)
    if foreign := other_language(transcript, maker.selection):
        return foreign
    if not maker.selection.speakers(transcript):
        return maker.selection.nobody_in(transcript)
    if not any(line.bullet for line in transcript.utterances):
        return LeftOut(transcript.recording_id, Reason.NO_BULLETS, "curate can time it")
    media = media_of(transcript, root) if root else None
    if isinstance(media, LeftOut):
        return media
    followed = follow_edits(transcript, edits, media)
    if media is None:  # with no audio to read, making the result is as quick as loading a saved one
        decision = apply_corrections(Decision(own_bullets(transcript, None)), followed.corrections)
        return maker.result(transcript, decision, None).with_edits(followed)
    make = partial(_result_with_media, maker, transcript, media, followed.corrections)
    return saved.reuse_or_make(transcript, media, lambda: (maker, followed.corrections), make).with_edits(followed)


def _result_with_media(
    maker: ClipMaker, transcript: Transcript, media: Path, corrections: Sequence[Correction]
) -> Result:
    with Recording(media) as recording:
        timings = own_bullets(transcript, recording.duration_ms)
        beyond = sum(timing.reason == Reason.BULLET_PAST_THE_END for timing in timings)
        ends = f"it ends at {clock(recording.duration_ms)}, before {beyond} of the transcript's bullets"
        if beyond and recording.cut_short:
            raise MediaError(f"{media} is truncated: {ends}. Download it again.", MediaStatus.TRUNCATED)
        remarks = []
        if beyond > _MOST_STRAY_BULLETS:
            remarks.append(LeftOut(transcript.recording_id, Reason.MEDIA_TOO_SHORT, f"{media}: {ends}", fault=True))
        decision = apply_corrections(Decision(timings, remarks=remarks), corrections)
        return maker.result(transcript, decision, recording)
