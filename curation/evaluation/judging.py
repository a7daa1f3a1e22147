"""What a recogniser that took no part hears in a release's clips."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import spans_by_recording
from childes_aligned.builder.clips.unusable import OnFault, with_usable_media
from childes_aligned.builder.media.checking import Media, find_media, inspect_all, longest_first
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.recognisers.capacity import workers_for
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, language_named
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import write_text
from childes_aligned.metadata.storage.paths import cache_folder


def judged(
    release: Release, clips: pa.Table, root: MediaRoot, model: Model, on_fault: OnFault, workers: Workers
) -> tuple[pa.Table, dict[tuple[str, Span], str]]:
    media = inspect_all(find_media(release, clips, root), workers)
    clips = with_usable_media(clips, media, on_fault)
    work = []
    for code in pc.unique(clips["language"].fill_null(DEFAULT_LANGUAGE.code)).to_pylist():
        if not model.knows(code):
            raise UsageError(f"{model.name} does not know the language {code}. Name another judge with --judge.")
        spans = spans_by_recording(clips.filter(pc.equal(clips["language"].fill_null(DEFAULT_LANGUAGE.code), code)))
        judge = model.hearing(language_named(code))
        usable = (item for item in longest_first(media) if item.usable and item.recording_id in spans)
        work += [(judge, item, spans[item.recording_id]) for item in usable]
    heard: dict[tuple[str, Span], str] = {}
    for (_, item, own), texts in run_each(
        _hear, work, workers_for([model], workers), Workload(runs_models=True), label="Judging"
    ):
        if isinstance(texts, ChildesAlignedError):
            raise texts
        heard |= {(item.recording_id, span): text for span, text in zip(own, texts, strict=True)}
    return clips, heard


def _hear(job: tuple[Model, Media, list[Span]]) -> list[str]:
    model, media, spans = job

    def memo() -> Path:
        return cache_folder("judged") / digest(media.state, spans, model.source, model.revision, model.language.code)

    if not memo().exists():
        with media.open() as recording:
            texts = list(clip_texts(model, map(recording.read, spans)))
        write_text(memo(), json.dumps(texts))
    return list(json.loads(memo().read_text(encoding="utf-8")))
