"""The work of `import` on transcripts, whose own bullets become the times."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workload
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.edits import Edits, apply_edits
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.runner import TRANSCRIPTS_PER_BATCH, Outcome, ReleaseJob
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.curation.release.tasks import media_of, other_language
from childes_aligned.metadata.errors import MediaError, clock
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.formats import read_transcript

_MOST_STRAY_BULLETS = 2  # past the end of the media. More say that the file is cut short, though its header does not


class _EditedSource(NamedTuple):
    source: Source
    edits: Edits

    @property
    def recording_id(self) -> str:
        return self.source.recording_id


def bullets_job(
    sources: Sequence[Source], maker: ClipMaker, edits: Mapping[str, Edits], root: MediaRoot | None
) -> ReleaseJob[_EditedSource]:
    longest_first = sorted(sources, key=lambda source: -source.size)
    info = ReleaseInfo(
        "bullets", {"clips": asdict(maker.settings)}, asr_checked=False if "asr" in maker.configs else None
    )
    return ReleaseJob(
        label="Importing",
        items=[_EditedSource(source, edits.get(source.recording_id, ())) for source in longest_first],
        work=partial(_work, maker, root),
        info=lambda: info,
        workload=Workload(root.files if root else (), len(sources)),
        batch=1 if root else TRANSCRIPTS_PER_BATCH,
    )


def _work(maker: ClipMaker, root: MediaRoot | None, item: _EditedSource, saved: SavedResults) -> Outcome:
    transcript = read_transcript(item.source)
    if foreign := other_language(transcript, maker.selection):
        return foreign
    if not maker.selection.speakers(transcript):
        return LeftOut(transcript.recording_id, Reason.NO_TARGET_CHILD)
    if not any(line.bullet for line in transcript.utterances):
        return LeftOut(transcript.recording_id, Reason.NO_BULLETS, "curate can time it")
    if root is None:  # with no audio to read, making the result is as quick as loading a saved one
        decision = apply_edits(transcript, Decision(own_bullets(transcript, None)), item.edits, None)
        return maker.result(transcript, decision, None)
    media = media_of(transcript, root)
    if isinstance(media, LeftOut):
        return media
    make = partial(_result_with_media, maker, transcript, media, item.edits)
    return saved.reuse_or_make(transcript, media, lambda: (maker, item.edits), make)


def _result_with_media(maker: ClipMaker, transcript: Transcript, media: Path, edits: Edits) -> Result:
    with Recording(media) as recording:
        timings = own_bullets(transcript, recording.duration_ms)
        beyond = sum(timing.reason == Reason.BULLET_PAST_THE_END for timing in timings)
        ends = f"it ends at {clock(recording.duration_ms)}, before {beyond} of the transcript's bullets"
        if beyond and recording.cut_short:
            raise MediaError(f"{media} is truncated: {ends}. Download it again.", MediaStatus.TRUNCATED)
        remarks = []
        if beyond > _MOST_STRAY_BULLETS:
            remarks.append(LeftOut(transcript.recording_id, Reason.MEDIA_TOO_SHORT, f"{media}: {ends}", fault=True))
        decision = apply_edits(transcript, Decision(timings, remarks=remarks), edits, recording.duration_ms)
        return maker.result(transcript, decision, recording)
