"""`locate`: a folder of clips becomes a release of the times at which they were cut."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.finding import MEDIA_SUFFIXES, MediaRoot
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.locate.hints import Hint, clip_key, read_hints
from childes_aligned.curation.locate.library import Library
from childes_aligned.curation.locate.matching import MATCHED_SCORE, Query, read_query
from childes_aligned.curation.locate.searching import search
from childes_aligned.curation.locate.traces import RECUT_SCORE, Trace, traced, without_copies
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result, result_of, with_columns
from childes_aligned.metadata.children.identity import child_of, identify
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError, listing, warn
from childes_aligned.metadata.records import LeftOut, Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import MANUAL_EDIT
from childes_aligned.metadata.storage.files import atomic, locked
from childes_aligned.metadata.storage.owned_files import OwnedFiles
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.storage.sources import find_sources

TABLE = "located.parquet"
_AROUND_MS = 500


@dataclass(frozen=True)
class Located:
    release: Release
    traces: list[Trace]
    manual_folder: Path

    def __str__(self) -> str:
        counts = Counter((trace.match, trace.outcome) for trace in self.traces)
        lines = [f"{len(self.traces):,} clips, each a row of {self.release.folder / TABLE}:"]
        lines += [f"  {count:7,} {match}, {outcome}" for (match, outcome), count in counts.most_common()]
        if any(outcome == MANUAL_EDIT for _, outcome in counts):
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
    children: StrPath | None = None,
    version: str | None = None,
    jobs: int | None = None,
) -> Located:
    """Find where each clip was cut: where `hints` says, among the clips of the release `candidates`, or anywhere.

    Clips are taken to be hand-made, and so perhaps edited, unless `automatic` says that a program cut them.
    """
    destination, root, folder = (
        Destination.of(out, version, previous, children),
        MediaRoot(media_root),
        absolute(clips),
    )
    if not folder.is_dir() or not (sources := find_sources(folder, MEDIA_SUFFIXES)):
        raise UsageError(f"{clips} is not a folder of audio clips.")
    library = Library(root, user_path(transcripts) if transcripts else None, folder)
    given = read_hints(user_path(hints), library) if hints else {}
    if unknown := sorted(set(given) - {clip_key(source.name) for source in sources}):
        warn(f"The hints name clips that are not in {clips}:{listing(unknown)}")
    common = _candidate_places(open_release(candidates), library) if candidates else None
    skipped, queries, places, traces = list(library.skipped), list[Query](), {}, []
    for source in sources:
        hint = given.get(clip_key(source.name), Hint([], "", ""))
        try:
            if hint.problem and not hint.places:
                raise ChildesAlignedError(hint.problem)
            queries.append(read_query(source.path))
        except ChildesAlignedError as error:
            skipped.append(LeftOut(source.name, "clip not searched", str(error), fault=True))
            continue
        traces.append(Trace(source.name, "located" if len(hint.places) == 1 else "unmatched", label=hint.label))
        if own := hint.places or common:
            places[len(queries) - 1] = own
    jobs = 1 if jobs is None and root.is_small else jobs
    found, failed = search(queries, library.files, places, jobs)
    skipped += [failure(library.name(number), error) for number, error in failed.items()]
    least = RECUT_SCORE["automatic" if automatic else "hand-made"]
    by_recording: dict[int, list[Trace]] = defaultdict(list)
    unmatched = []
    for trace, query, own_candidates in zip(traces, queries, found, strict=True):
        trace, candidate = traced(trace, query, own_candidates, least, automatic)
        if candidate:
            by_recording[candidate.recording].append(replace(trace, recording_id=library.name(candidate.recording)))
        else:
            unmatched.append(trace)
    skipped += [LeftOut(trace.clip, "clip not found") for trace in unmatched]
    done = [_result(library, number, without_copies(own)) for number, own in by_recording.items()]
    traces = [trace for _, own in done for trace, _ in own] + unmatched
    manual = [trace for trace in traces if trace.outcome == MANUAL_EDIT]
    info = {"method": "locate", "parameters": {"recut_score": least, "matched_score": MATCHED_SCORE}, "models": {}}
    with locked(destination.folder):
        OwnedFiles(destination.folder, "located").claim([TABLE])
        release = assemble([result for result, _ in done], skipped, destination, {**info, MANUAL_EDIT: len(manual)})
        traces = sorted(
            [*_with_children(done, release, destination.overrides), *unmatched], key=lambda trace: trace.clip
        )
        _write_table(destination.folder / TABLE, traces)
    beside = absolute(destination.folder).with_name(f"{absolute(destination.folder).name}-manual-edits")
    if manual or beside.exists():
        _keep_audio(folder, beside, [trace for trace in traces if trace.outcome == MANUAL_EDIT])
    return Located(release, traces, beside)


def _candidate_places(release: Release, library: Library) -> list[tuple[int, Span | None]]:
    """Only the recordings are narrowed down when a release has so many clips that scanning them whole is quicker."""
    numbers = {name: library.number_of(name) for name in set(release.clips["recording_id"].to_pylist())}
    rows = release.clips.group_by(["recording_id", "start_ms", "end_ms"]).aggregate([]).to_pylist()
    if len(rows) > 50:
        return [(number, None) for number in sorted(numbers.values())]
    return [(numbers[r["recording_id"]], Span(r["start_ms"] - _AROUND_MS, r["end_ms"] + _AROUND_MS)) for r in rows]


def _result(library: Library, number: int, traces: Sequence[Trace]) -> tuple[Result, list[tuple[Trace, str]]]:
    """The recording's result, and the speaker of each clip."""
    transcript = library.transcript(number)
    name, targets = transcript.place.recording_id, list(transcript.targets) or ["CHI"]
    with Recording(library.files[number]) as recording:
        duration_ms, probes = recording.duration_ms, fingerprint.take(recording, traces[0].span.start_ms)
    timings = own_bullets(transcript, duration_ms)
    clips, kept, speakers = [], [], []
    for trace in traces:
        span = Span(trace.span.start_ms, min(trace.span.end_ms, duration_ms))
        lines = [
            (t.span.overlap_ms(span), n)
            for n, t in enumerate(timings)
            if t.span and transcript.utterances[n].speaker in targets
        ]
        indices = tuple(n for shared, n in sorted(lines)[-1:] if shared)
        speakers.append(transcript.utterances[indices[0]].speaker if indices else targets[0])
        if trace.outcome in ("recut", MANUAL_EDIT):
            kept.append(trace)
            clips.append(
                Clip(
                    "general" if trace.outcome == "recut" else MANUAL_EDIT,
                    span,
                    span,
                    trace.label,
                    speakers[-1],
                    indices,
                )
            )
    reasons = {
        MANUAL_EDIT: MANUAL_EDIT,
        "copy": "clip is a copy of another",
        "dropped": "clip matches too poorly to cut again",
    }
    left_out = [LeftOut(name, reasons[trace.outcome], trace.clip) for trace in traces if trace.outcome != "recut"]
    columns = {column: [getattr(trace, column) for trace in kept] for column in ("label", "match", "score")}
    result = result_of(transcript, timings, clips, left_out, duration_ms, probes)
    return with_columns(result, **columns, source_clip=[trace.clip for trace in kept]), list(
        zip(traces, speakers, strict=True)
    )


def _with_children(
    done: Sequence[tuple[Result, list[tuple[Trace, str]]]], release: Release, overrides: Mapping[str, str]
) -> list[Trace]:
    children = identify([result.place for result, _ in done if len(result.clips)], overrides)
    splits = dict(zip(*release.recordings.select(["recording_id", "split"]).to_pydict().values(), strict=True))
    return [
        replace(trace, child_id=child_of(children[name], speaker, result.targets), split=splits[name])
        if name in children
        else trace
        for result, own in done
        for trace, speaker in own
        for name in [result.place.recording_id]
    ]


def _write_table(path: Path, traces: Sequence[Trace]) -> None:
    with atomic(path) as temporary:
        pq.write_table(pa.Table.from_pylist([vars(trace) for trace in traces]), temporary)


def _keep_audio(clips: Path, folder: Path, traces: Sequence[Trace]) -> None:
    with locked(folder):
        owned, names = OwnedFiles(folder), [TABLE, *(trace.clip for trace in traces)]
        owned.claim(names)
        for trace in traces:
            with atomic(folder / trace.clip) as temporary:
                shutil.copyfile(clips / trace.clip, temporary)
        _write_table(folder / TABLE, traces)
        owned.keep_only(names)
