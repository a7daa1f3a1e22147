"""The times that a release holds for a transcript's lines."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Timing, Transcript, Utterance, Word
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import LineStatus

Row = Mapping[str, Any]  # of utterances.parquet


def stored_rows(release: Release, recording_ids: Collection[str]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    table = release.read("utterances", is_among("recording_id", recording_ids)).drop_columns(["votes"])
    for row in table.sort_by("utterance_index").to_pylist():
        rows[row["recording_id"]].append(row)
    return rows


def timings_of(release: Release, rows: Sequence[Row], transcript: Transcript) -> list[Timing]:
    """It is refused unless the rows are of this very transcript."""
    lines = transcript.utterances
    if len(rows) != len(lines) or not all(map(_is_row_of, rows, lines)):
        raise InputError(
            f"{release.folder} was made from another version of {transcript.recording_id}. Curate it again."
        )
    return [_timing(row) for row in rows]


def _is_row_of(row: Row, line: Utterance) -> bool:
    """The lines of a pushed release have no text, so their speakers, bullets and words have to do."""
    if row["speaker"] != line.speaker:
        return False
    if row["text"]:
        return bool(row["text"] == line.text)
    words = tuple(word["text"] for word in row["words"] or ())
    bullet = (row["bullet_start_ms"], row["bullet_end_ms"])
    return bullet == (line.bullet or (None, None)) and words in ((), line.speech.words)


def _timing(row: Row) -> Timing:
    if row["start_ms"] is None:
        return Timing.unresolved(Reason.UNRESOLVED_WHEN_CURATED)
    return Timing(
        Span(row["start_ms"], row["end_ms"]),
        LineStatus(row["status"]),
        confidence=row["confidence"],
        words=tuple(Word(**word) for word in row["words"] or ()),
        phones=tuple(Word(**phone) for phone in row["phones"] or ()),
    )
