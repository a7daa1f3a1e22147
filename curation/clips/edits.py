"""A listener's corrections, as the report page saves them: lines accepted, rejected or given other edges."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from childes_aligned.curation.align.protocol import Decision
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Span, Timing, Transcript
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.sources import Source

EDITS_FORMAT = "childes-aligned edits 1"
MAX_EDITS_BYTES = 256 << 20


class Edit(NamedTuple):
    utterance_index: int
    text: str  # the line as it was, so that an edit never lands on another line of a changed transcript
    span: Span | None  # None: rejected


Edits = tuple[Edit, ...]


def parse_edit(row: Mapping[str, Any]) -> Edit:
    if row["verdict"] not in ("accept", "reject"):
        raise ValueError(f"a verdict is {row['verdict']!r}")
    span = Span(int(row["start_ms"]), int(row["end_ms"])) if row["verdict"] == "accept" else None
    if span and not 0 <= span.start_ms < span.end_ms <= MAX_RECORDING_MS:
        raise ValueError(f"{span.start_ms} to {span.end_ms} ms is no time span")
    return Edit(int(row["utterance_index"]), str(row["text"]), span)


def read_edits(path: Path) -> dict[str, Edits]:
    try:
        saved = json.loads(Source.of(path).read_text(MAX_EDITS_BYTES))
        if saved["format"] != EDITS_FORMAT:
            raise ValueError(f"its format is {saved['format']!r}")
        edits: dict[str, dict[int, Edit]] = {}
        for row in saved["edits"]:
            edit = parse_edit(row)
            edits.setdefault(str(row["recording_id"]), {})[edit.utterance_index] = edit
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not a file of edits as the report page saves them: {error!r}") from error
    return {name: tuple(own[index] for index in sorted(own)) for name, own in edits.items()}


def apply_edits(transcript: Transcript, decision: Decision, edits: Edits, duration_ms: int | None) -> Decision:
    timings, remarks = list(decision.timings), list(decision.remarks)
    for index, text, span in edits:
        fits = 0 <= index < len(timings) and transcript.utterances[index].text == text
        if not fits or (span and span.end_ms > (duration_ms or span.end_ms)):
            detail = (
                f"line {index} is no longer {text[:60]!r}" if not fits else f"line {index} would end after the media"
            )
            remarks.append(LeftOut(transcript.place.recording_id, Reason.EDIT_NOT_APPLIED, detail, fault=True))
        elif span is None:
            timings[index] = Timing.unresolved(Reason.REJECTED, votes=timings[index].votes)
        else:
            words = timings[index].words if span == timings[index].span else ()
            timings[index] = Timing(span, LineStatus.REVIEWED, None, 1.0, timings[index].votes, words)
    return decision._replace(timings=timings, remarks=remarks)
