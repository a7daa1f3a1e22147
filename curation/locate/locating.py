"""`locate`: a folder of clips becomes a release of the times at which they were cut."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.locate.hints import Hint, clip_key, read_hints
from childes_aligned.curation.locate.library import Library
from childes_aligned.curation.locate.matching import MATCHED_SCORE, MatchKind, Query, read_query
from childes_aligned.curation.locate.recordings import TracedRecording
from childes_aligned.curation.locate.searching import Region, Search
from childes_aligned.curation.locate.traces import Fate, Trace, recut_score, traced, without_copies
from childes_aligned.curation.release.assembly import Assembled
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.runner import ReleaseJob
from childes_aligned.metadata.children.places import MEDIA_SUFFIXES
from childes_aligned.metadata.errors import ChildesAlignedError, InputError, UsageError, listing, warn
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import atomic, locked
from childes_aligned.metadata.storage.owned_files import OwnedFiles
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.storage.sources import Source, find_sources

TABLE = "located.parquet"
_AROUND_MS = 500
_MOST_CANDIDATE_CLIPS = 50  # with more, scanning their recordings whole is quicker


@dataclass(frozen=True)
class Located:
    release: Release
    traces: list[Trace]
    manual_folder: Path

    def __str__(self) -> str:
        counts = Counter((trace.match, trace.outcome) for trace in self.traces)
        lines = [f"{len(self.traces):,} clips, each a row of {self.release.folder / TABLE}:"]
        lines += [f"  {count:7,} {match}, {outcome}" for (match, outcome), count in counts.most_common()]
        if any(outcome == Fate.MANUAL_EDIT for _, outcome in counts):
            lines.append(f"Times cannot give the manual_edit clips. Their own audio is in {self.manual_folder}")
        return "\n".join(lines)


def locate(
    clips: StrPath,
    media_root: StrPath,
    out: StrPath,
    *,
    transcripts: StrPath | None = None,
    hints: StrPath | None = None,
    candidates: StrPath | None = None,
    automatic: bool = False,
    previous: StrPath | None = None,
    fresh: bool = False,
    children: StrPath | None = None,
    version: str | None = None,
    jobs: int | None = None,
) -> Located:
    """Find where each clip was cut: where `hints` says, among the clips of the release `candidates`, or anywhere.

    Clips are taken to be hand-made, and so perhaps edited, unless `automatic` says that a program cut them.
    """
    destination = Destination.of(out, Kind.LOCATED, previous=previous, fresh=fresh, version=version, children=children)
    workers = Workers(jobs)
    folder = absolute(clips)
    if not folder.is_dir() or not (sources := find_sources(folder, MEDIA_SUFFIXES)):
        raise UsageError(f"{clips} is not a folder of audio clips.")
    library = Library(MediaRoot(media_root), user_path(transcripts) if transcripts else None, folder)
    given = read_hints(user_path(hints), library) if hints else {}
    if unknown := sorted(set(given) - {clip_key(source.name) for source in sources}):
        warn(f"The hints name clips that are not in {clips}:{listing(unknown)}")
    default_regions = _candidate_regions(open_release(candidates), library) if candidates else []
    recordings, unmatched, skipped = _trace_all(sources, library, given, default_regions, automatic, workers)

    manual_count = sum(trace.outcome == Fate.MANUAL_EDIT for recording in recordings for trace in recording.traces)
    parameters = {"recut_score": recut_score(automatic), "matched_score": MATCHED_SCORE}
    job = ReleaseJob(
        label="Fingerprinting",
        items=recordings,
        work=TracedRecording.result,
        info=lambda: ReleaseInfo("locate", parameters, manual_edit=manual_count),
        workload=Workload([recording.media for recording in recordings]),
        skipped=[*library.skipped, *skipped, *(LeftOut(trace.clip, Reason.CLIP_NOT_FOUND) for trace in unmatched)],
    )
    with locked(destination.folder, "lock-located"):
        OwnedFiles(destination.folder, "located").claim([TABLE])
        assembled = job.run(destination, workers)
        traces = sorted([*_with_children(recordings, assembled), *unmatched], key=lambda trace: trace.clip)
        _write_table(destination.folder / TABLE, traces)
    beside = absolute(destination.folder).with_name(f"{absolute(destination.folder).name}-manual-edits")
    if manual_count or beside.exists():
        _keep_audio(folder, beside, [trace for trace in traces if trace.outcome == Fate.MANUAL_EDIT])
    return Located(assembled.release, traces, beside)


def _candidate_regions(release: Release, library: Library) -> list[Region]:
    numbers = {name: library.number_of(name) for name in set(release.clips["recording_id"].to_pylist())}
    rows = release.clips.group_by(["recording_id", "start_ms", "end_ms"]).aggregate([]).to_pylist()
    if len(rows) > _MOST_CANDIDATE_CLIPS:
        return [Region(number, None) for number in sorted(numbers.values())]
    return [
        Region(numbers[row["recording_id"]], Span(row["start_ms"] - _AROUND_MS, row["end_ms"] + _AROUND_MS))
        for row in rows
    ]


def _trace_all(
    sources: Sequence[Source],
    library: Library,
    hints: Mapping[str, Hint],
    default_regions: Sequence[Region],
    automatic: bool,
    workers: Workers,
) -> tuple[list[TracedRecording], list[Trace], list[LeftOut]]:
    """The recordings that clips came from, the clips that were not found, and what could not be searched."""
    queries: list[Query] = []
    regions = {}
    traces = []
    skipped = []
    for source in sources:
        hint = hints.get(clip_key(source.name), Hint([], "", ""))
        try:
            source.require_readable()
            if hint.problem:
                raise InputError(hint.problem)
            queries.append(read_query(source.path))
        except ChildesAlignedError as error:
            skipped.append(LeftOut(source.name, Reason.CLIP_NOT_SEARCHED, str(error), fault=True))
            continue
        match = MatchKind.LOCATED if len(hint.places) == 1 else MatchKind.UNMATCHED
        traces.append(Trace(source.name, match, label=hint.label))
        if own := hint.places or default_regions:
            regions[len(queries) - 1] = own
    search = Search(queries, library.files, regions, workers)
    by_recording: dict[int, list[Trace]] = defaultdict(list)
    unmatched = []
    for trace, query, found in zip(traces, queries, search.candidates(), strict=True):
        trace, chosen = traced(trace, query, found, automatic)
        if chosen:
            by_recording[chosen.recording].append(replace(trace, recording_id=library.name(chosen.recording)))
        else:
            unmatched.append(trace)
    skipped += [failure(library.name(number), error) for number, error in search.failed.items()]
    recordings = [
        TracedRecording(library.transcript(number), library.files[number], without_copies(own))
        for number, own in by_recording.items()
    ]
    return recordings, unmatched, skipped


def _with_children(recordings: Sequence[TracedRecording], assembled: Assembled) -> Iterator[Trace]:
    splits = {row["recording_id"]: row["split"] for row in assembled.release.recordings.to_pylist()}
    for recording in recordings:
        identity = assembled.identities.get(recording.recording_id)
        for trace in recording.traces:
            if identity:
                speaker, _ = recording.said_by(trace.span)
                trace = replace(trace, child_id=identity.child_of(speaker), split=splits[recording.recording_id])
            yield trace


def _write_table(path: Path, traces: Sequence[Trace]) -> None:
    with atomic(path) as temporary:
        pq.write_table(pa.Table.from_pylist([vars(trace) for trace in traces]), temporary)


def _keep_audio(clips: Path, folder: Path, traces: Sequence[Trace]) -> None:
    """The clips of earlier runs stay, since these may be their only copies."""
    with locked(folder):
        OwnedFiles(folder).claim([TABLE, *(trace.clip for trace in traces)])
        for trace in traces:
            with atomic(folder / trace.clip) as temporary:
                shutil.copyfile(clips / trace.clip, temporary)
        _write_table(folder / TABLE, traces)
