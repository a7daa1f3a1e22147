"""The work of `import` on tables of timestamps, whose times and text are final."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workload
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result, clips_table, left_out_table, pack
from childes_aligned.curation.release.runner import Outcome, ReleaseJob
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.metadata.errors import InputError, MediaError, clock
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.schema import SCHEMAS
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.tables.timestamps import TimedRow, read_timestamps


class _TimedRecording(NamedTuple):
    recording_id: str
    rows: list[TimedRow]


def timestamps_job(
    sources: Sequence[Source], options: TableOptions, configs: Sequence[str] | None, root: MediaRoot | None
) -> ReleaseJob[_TimedRecording]:
    recordings: dict[str, dict[tuple[str, Span, str], TimedRow]] = defaultdict(dict)
    skipped = []
    for source in sources:
        try:
            rows, bad_rows = read_timestamps(source, options)
        except InputError as error:
            skipped.append(failure(source.name, error))
            continue
        skipped += bad_rows
        for row in rows:
            if configs is not None and row.config not in configs:
                continue
            # A zip often has the same rows as CSV and as JSONL.
            first = recordings[row.place.recording_id].setdefault((row.config, row.span, row.speaker), row)
            if first.text.strip() != row.text.strip():
                detail = f"{source}: another row gives {clock(row.span.start_ms)} a different text"
                skipped.append(LeftOut(row.place.recording_id, Reason.BAD_ROW, detail, fault=True, config=row.config))
    return ReleaseJob(
        label="Importing",
        items=[_TimedRecording(name, list(rows.values())) for name, rows in recordings.items()],
        work=partial(_work, root),
        info=lambda: ReleaseInfo("table"),
        workload=Workload(root.files if root else ()),
        skipped=skipped,
    )


def _work(root: MediaRoot | None, item: _TimedRecording, saved: SavedResults) -> Outcome:
    result = _result(item.rows)
    if root is None:
        return result
    try:
        with Recording(root.find(result.place)) as recording:
            return replace(result, duration_ms=recording.duration_ms, fingerprint=fingerprint.take(recording))
    except MediaError:  # the table stands, whatever media this user holds
        return result


def _result(rows: Sequence[TimedRow]) -> Result:
    rows = sorted(rows, key=lambda row: (row.config != "general", row.config, row.span, row.speaker))
    clips = [Clip(row.config, row.span, row.span, row.text, row.speaker, ()) for row in rows]
    # Round times say nothing: two children can both say "hi" from 0 to 1000 ms.
    distinct = len({ms for row in rows for ms in row.span if ms % 100}) > 3
    return Result(
        place=rows[0].place,
        packed_utterances=pack(SCHEMAS["utterances"].empty_table()),
        clips=clips_table(rows[0].place, clips, [row.child for row in rows]),
        left_out=left_out_table([]),
        children=tuple(dict.fromkeys(row.speaker for row in rows)),
        copy_key=digest([(row.span, row.text, row.child.age) for row in rows]) if distinct else None,
        timed_on_media=False,
    )
