"""Speech time, turns and yield, for each child and each role in the child's recordings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.evaluation.text_table import text_table
from childes_aligned.metadata.records import PARTICIPANT
from childes_aligned.metadata.release.reading import Release

_SPEAKER = ["recording_id", "speaker"]
_KEY = ["child_id", "role"]
_COUNTS = ["recordings", "lines", "turns", "timed_lines", "speech_s", "clipped_lines", "clips", "clips_s"]
CHILD_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["release", *_KEY, "split"], pa.string()),
        **{name: pa.float64() if name.endswith("_s") else pa.int64() for name in _COUNTS},
        "yield_pct": pa.float64(),
    }
)
_HEADINGS = {
    "release": "Release",
    "child_id": "Child",
    "role": "Role",
    "lines": "Lines",
    "turns": "Turns",
    "timed_lines": "Timed",
    "speech_s": "Speech s",
    "clips": "Clips",
    "yield_pct": "Yield %",
}
_MOST_PRINTED = 40


def child_table(name: str, release: Release, config: str) -> pa.Table:
    """A row for each child and role. The child is null for the recordings that gave no clip, and so have none."""
    clips = release.clips.filter(pc.field("config") == config)
    speakers = _lines_by_speaker(release).join(_clips_by_speaker(clips), _SPEAKER, join_type="full outer")
    speakers = _with_children(speakers, release.clips)
    sums = [(column, "sum") for column in _COUNTS[1:]]
    table = speakers.group_by([*_KEY, "split"]).aggregate([("recording_id", "count_distinct"), *sums])
    counts = {column: table[f"{column}_sum"] for column in _COUNTS[1:]}
    for column in ("clipped_lines", "clips", "clips_s"):
        counts[column] = counts[column].fill_null(0)
    columns = {
        "release": pa.repeat(name, len(table)),
        **{column: table[column] for column in (*_KEY, "split")},
        "recordings": table["recording_id_count_distinct"],
        **{column: pc.round(own, 3) if column.endswith("_s") else own for column, own in counts.items()},
        "yield_pct": pc.round(pc.divide(pc.multiply(counts["clipped_lines"], 100.0), counts["lines"]), 1),
    }
    return pa.table(columns).cast(CHILD_SCHEMA).sort_by([(column, "ascending") for column in _KEY])


def child_table_text(table: pa.Table) -> str:
    rows = table.select(list(_HEADINGS)).slice(0, _MOST_PRINTED).to_pylist()
    cells = [[_cell(value) for value in row.values()] for row in rows]
    more = f"\n... and {len(table) - len(rows):,} more rows. --out saves them all." if len(table) > len(rows) else ""
    return text_table(list(_HEADINGS.values()), cells) + more


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else value or ""


def _lines_by_speaker(release: Release) -> pa.Table:
    """A turn is a run of one speaker's lines. A release has each recording's lines together, and in order."""
    lines = release.read("utterances", columns=[*_SPEAKER, "role", "start_ms", "end_ms"])
    starts_turn = np.ones(len(lines), np.int64)
    if len(lines):
        same = (pc.equal(lines[column][1:], lines[column][:-1]) for column in _SPEAKER)
        starts_turn[1:] = pc.invert(pc.and_(*same)).to_numpy()
    seconds = pc.divide(pc.subtract(lines["end_ms"], lines["start_ms"]), 1000.0)
    lines = lines.append_column("turns", pa.array(starts_turn)).append_column("seconds", seconds)
    totals = [
        ([], "count_all"),
        ("turns", "sum"),
        ("seconds", "count"),
        ("seconds", "sum", pc.ScalarAggregateOptions(min_count=0)),
    ]
    names = {"count_all": "lines", "turns_sum": "turns", "seconds_count": "timed_lines", "seconds_sum": "speech_s"}
    return lines.group_by([*_SPEAKER, "role"]).aggregate(totals).rename_columns(names)


def _clips_by_speaker(clips: pa.Table) -> pa.Table:
    table = clips.select(_SPEAKER)
    table = table.append_column("seconds", pc.divide(pc.subtract(clips["end_ms"], clips["start_ms"]), 1000.0))
    table = table.append_column("lines", pc.list_value_length(clips["utterance_indices"]))
    names = {"count_all": "clips", "seconds_sum": "clips_s", "lines_sum": "clipped_lines"}
    return (
        table.group_by(_SPEAKER)
        .aggregate([([], "count_all"), ("seconds", "sum"), ("lines", "sum")])
        .rename_columns(names)
    )


def _with_children(speakers: pa.Table, clips: pa.Table) -> pa.Table:
    """A speaker who has no clip goes with the recording's child, as their clips would."""
    own = clips.group_by(_SPEAKER).aggregate([("child_id", "min"), ("role", "min")])
    own = own.rename_columns({"child_id_min": "own_child", "role_min": "own_role"})
    recordings = clips.group_by("recording_id").aggregate([("child_id", "min"), ("split", "min")])
    table = speakers.join(own, _SPEAKER).join(recordings.rename_columns({"split_min": "split"}), "recording_id")
    role = pc.coalesce(table["role"], table["own_role"], PARTICIPANT)  # an early release has no roles of its own
    child = pc.coalesce(table["own_child"], table["child_id_min"])
    return table.drop_columns(["role"]).append_column("role", role).append_column("child_id", child)
