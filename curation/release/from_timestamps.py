"""The work of `import` on tables of timestamps, whose times and text are final."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.media.marks import AudioMarks
from childes_aligned.builder.parallel.workers import Workload
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.history.choices import selection_of
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.history.signatures import Signature
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result, clips_table, left_out_table, pack
from childes_aligned.curation.release.runner import Outcome, ReleaseJob
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.metadata.children.evidence import Sighting
from childes_aligned.metadata.errors import InputError, MediaError, clock
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span, Speaker
from childes_aligned.metadata.release.info import Choices, ReleaseInfo
from childes_aligned.metadata.release.schema import SCHEMAS
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.tables.timestamps import TimedRow, read_timestamps


class _Item(NamedTuple):
    recording_id: str
    people: dict[str, Speaker]
    rows: list[TimedRow]


def timestamps_job(
    sources: Sequence[Source], options: TableOptions, choices: Choices, root: MediaRoot | None
) -> ReleaseJob[_Item]:
    recordings: dict[str, dict[tuple[str, Span, str], TimedRow]] = defaultdict(dict)
    people: dict[str, dict[str, Speaker]] = defaultdict(dict)
    skipped = []
    configs = choices.configs
    default_config = configs[0] if configs and len(configs) == 1 else "general"
    for source in sources:
        try:
            found, bad_rows = read_timestamps(source, options, selection_of(choices), default_config)
        except InputError as error:
            skipped.append(failure(source.name, error))
            continue
        skipped += bad_rows
        for recording in found:
            people[recording.rows[0].place.recording_id] |= recording.people
        for row in (row for recording in found for row in recording.rows):
            if configs is not None and row.config not in configs:
                continue
            # A zip often has the same rows as CSV and as JSONL.
            first = recordings[row.place.recording_id].setdefault((row.config, row.span, row.speaker.code), row)
            if first.text.strip() != row.text.strip():
                detail = f"{source}: another row gives {clock(row.span.start_ms)} a different text"
                skipped.append(LeftOut(row.place.recording_id, Reason.BAD_ROW, detail, fault=True, config=row.config))
    return ReleaseJob(
        label="Importing",
        items=[_Item(name, people[name], list(rows.values())) for name, rows in recordings.items()],
        work=partial(_work, root),
        info=lambda: ReleaseInfo("table", choices=choices),
        workload=Workload(root.files if root else ()),
        skipped=skipped,
    )


def _work(root: MediaRoot | None, item: _Item, saved: SavedResults, edits: Edits) -> Outcome:
    """The table stands, whatever media this user holds. Those that fit it are fingerprinted."""
    result = _result(item.people, item.rows)
    if root is None:
        return result
    spans = [row.span for row in item.rows]
    try:
        with Recording(root.find(result.place)) as recording:
            recording.require_reach(max(spans, key=lambda span: span.end_ms))
            return replace(result, audio=AudioMarks.of(recording, spans))
    except MediaError as error:
        remark = LeftOut(item.recording_id, Reason.NOT_FINGERPRINTED, str(error), error.status != MediaStatus.MISSING)
        return replace(result, left_out=left_out_table([remark]))


def _result(people: Mapping[str, Speaker], rows: Sequence[TimedRow]) -> Result:
    rows = sorted(rows, key=lambda row: (row.config != "general", row.config, row.span, row.speaker.code))
    clips = [
        Clip(row.config, row.span, row.span, row.text, row.speaker.code, (), language=row.language) for row in rows
    ]
    children = {code: person for code, person in people.items() if person.is_target_child}
    sighting = Sighting(rows[0].place, children)
    speakers = [row.speaker.details if row.speaker.code in children else people[row.speaker.code] for row in rows]
    # Round times say nothing: two children can both say "hi" from 0 to 1000 ms.
    is_distinct = len({ms for row in rows for ms in row.span if ms % 100}) > 3
    lines = [(row.text, row.span) for row in rows if is_distinct and row.config == rows[0].config]
    return Result(
        sighting=sighting,
        text_signature=Signature.of(lines, [child.age for child in children.values()]),
        packed_utterances=pack(SCHEMAS["utterances"].empty_table()),
        clips=clips_table(sighting, clips, speakers),
        left_out=left_out_table([]),
    )
