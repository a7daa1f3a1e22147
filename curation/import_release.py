"""`import`: a release from times that already exist, in transcripts or in a table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.curation.align.bullets import PAST_THE_END, own_bullets
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.edits import Edits, apply_edits, read_edits
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result, clips_table, left_out_table, pack
from childes_aligned.curation.release.runner import sort_out
from childes_aligned.curation.release.tasks import jobs_for_transcripts, media_of, not_english
from childes_aligned.metadata.errors import (
    ChildesAlignedError,
    DefectError,
    InputError,
    MediaError,
    UsageError,
    clock,
    warn,
)
from childes_aligned.metadata.records import LeftOut, Place
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import SCHEMAS
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import locked
from childes_aligned.metadata.storage.paths import StrPath, user_path
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.tables.timestamps import TimedRow, read_timestamps, transcripts_or_tables
from childes_aligned.metadata.transcripts.chat import read_chat, recording_id_of


def import_release(
    source: StrPath,
    out: StrPath,
    *,
    media_root: StrPath | None = None,
    configs: Sequence[str] | None = None,
    previous: StrPath | None = None,
    children: StrPath | None = None,
    version: str | None = None,
    edits: StrPath | None = None,
    table: TableOptions | None = None,
    clips: ClipSettings | None = None,
    jobs: int | None = None,
) -> Release:
    """Make a release from CHAT transcripts' own bullets, or from timestamps tables (a file, a folder or a zip).

    With `media_root`, transcripts are checked against their recordings, near-silent clips are dropped, and each
    recording is fingerprinted. Whatever could not be used is in the release's `left_out` table.
    """
    destination = Destination.of(out, version, previous, children)
    root = None if media_root is None else MediaRoot(media_root)
    sources = transcripts_or_tables(user_path(source))
    info: dict[str, Any]
    if sources[0].suffix == ".cha":
        maker = ClipMaker(tuple(configs or ["general"]), clips or ClipSettings())
        outcomes = list(_from_transcripts(sources, root, maker, read_edits(user_path(edits)) if edits else {}, jobs))
        info = {"method": "bullets", "parameters": {"clips": asdict(maker.settings)}, "models": {}}
        if "asr" in maker.configs:
            info["asr_checked"] = False
            warn("The asr clips rest on the transcripts' own bullets and were not checked against a recogniser.")
    elif edits:
        raise UsageError("Edits apply to the lines of transcripts. A table's times are final.")
    else:
        outcomes = list(_from_tables(sources, table or TableOptions(), configs, root, jobs))
        info = {"method": "table", "parameters": {}, "models": {}}
    with locked(destination.folder):
        return assemble(*sort_out(outcomes), destination, info)


def _from_transcripts(
    sources: Sequence[Source], root: MediaRoot | None, maker: ClipMaker, edits: Mapping[str, Edits], jobs: int | None
) -> Iterator[Result | LeftOut]:
    jobs = jobs_for_transcripts(sources, root, jobs)
    work = partial(_import_transcript, root=root, maker=maker)
    ordered = [(s, edits.get(recording_id_of(s), ())) for s in sorted(sources, key=lambda source: -source.size)]
    for (source, _), outcome in run_each(work, ordered, jobs=jobs, label="Importing", batch=1 if root else 20):
        yield failure(recording_id_of(source), outcome) if isinstance(outcome, ChildesAlignedError) else outcome


def _import_transcript(job: tuple[Source, Edits], root: MediaRoot | None, maker: ClipMaker) -> Result | LeftOut:
    source, edits = job
    transcript = read_chat(source)
    name = transcript.place.recording_id
    if foreign := not_english(transcript):
        return foreign
    if not transcript.targets:
        return LeftOut(name, "no target child")
    if not any(line.bullet for line in transcript.utterances):
        return LeftOut(name, "no bullets", "curate can time it")
    if root is None:
        return maker.result(
            transcript, apply_edits(transcript, Decision(own_bullets(transcript, None)), edits, None), None
        )
    if isinstance(path := media_of(transcript, root), LeftOut):
        return path
    with Recording(path) as recording:
        timings = own_bullets(transcript, recording.duration_ms)
        beyond = sum(timing.reason == PAST_THE_END for timing in timings)
        ends = f"it ends at {clock(recording.duration_ms)}, before {beyond} of the transcript's bullets"
        if beyond and recording.cut_short:
            raise MediaError(f"{path} is truncated: {ends}. Download it again.", "truncated")
        # One stray bullet is a slip. Many say that the file may be cut short, though its header does not.
        remarks = [LeftOut(name, "media too short", f"{path}: {ends}", fault=True)] if beyond > 2 else []
        decision = apply_edits(transcript, Decision(timings, remarks=remarks), edits, recording.duration_ms)
        return maker.result(transcript, decision, recording)


def _from_tables(
    sources: Sequence[Source],
    options: TableOptions,
    configs: Sequence[str] | None,
    root: MediaRoot | None,
    jobs: int | None,
) -> Iterator[Result | LeftOut]:
    recordings: dict[str, dict[tuple[object, ...], TimedRow]] = defaultdict(dict)
    for source in sources:
        try:
            rows, bad = read_timestamps(source, options)
        except InputError as error:
            rows, bad = [], [failure(source.name, error)]
        yield from bad
        for row in rows:
            if configs is None or row.config in configs:
                # A zip often has the same rows as CSV and as JSONL.
                first = recordings[row.place.recording_id].setdefault((row.config, row.span, row.speaker), row)
                if first.text.strip() != row.text.strip():
                    detail = f"{source}: another row gives {clock(row.span.start_ms)} a different text"
                    yield LeftOut(row.place.recording_id, "bad row", detail, True, row.config)
    results = {name: _table_result(list(rows.values())) for name, rows in recordings.items()}
    if root is not None:
        places = [result.place for result in results.values()]
        jobs = 1 if jobs is None and root.is_small else jobs
        for place, heard in run_each(partial(_listen, root=root), places, jobs=jobs, label="Looking for copies"):
            if isinstance(heard, DefectError):
                yield failure(place.recording_id, heard)
            elif not isinstance(heard, ChildesAlignedError):  # the table stands, whatever media this user holds
                name = place.recording_id
                results[name] = replace(results[name], duration_ms=heard[0], fingerprint=heard[1])
    yield from results.values()


def _table_result(rows: list[TimedRow]) -> Result:
    rows.sort(key=lambda row: (row.config != "general", row.config, row.span, row.speaker))
    clips = [Clip(row.config, row.span, row.span, row.text, row.speaker, ()) for row in rows]
    # Round times say nothing: two children can both say "hi" from 0 to 1000 ms.
    distinct = len({ms for row in rows for ms in row.span if ms % 100}) > 3
    return Result(
        place=rows[0].place,
        packed_utterances=pack(SCHEMAS["utterances"].empty_table()),
        clips=clips_table(rows[0].place, clips, [row.child for row in rows], [row.child_id or "" for row in rows]),
        left_out=left_out_table([]),
        targets=tuple({row.speaker: None for row in rows}),
        copy_key=digest([(row.span, row.text, row.child.age) for row in rows]) if distinct else None,
        timed_on_media=False,
    )


def _listen(place: Place, root: MediaRoot) -> tuple[int, bytes]:
    with Recording(root.find(place)) as recording:
        return recording.duration_ms, fingerprint.take(recording)
