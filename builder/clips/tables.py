"""Small operations on a table of clips."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest

NO_CLIPS = "The release has no clips. Its left_out.parquet says why each line or recording gave none."


def of_configs(clips: pa.Table, configs: Sequence[str]) -> pa.Table:
    present = sorted(pc.unique(clips["config"]).to_pylist())
    if configs and not present:
        raise UsageError(NO_CLIPS)
    if unknown := [name for name in configs if name not in present]:
        raise UsageError(f"The release has no config {unknown[0]!r}. It has: {', '.join(present)}.")
    return clips.filter(is_among("config", configs))


def is_among(column: str, values: Iterable[str]) -> pc.Expression:
    """The type is stated, because Arrow cannot infer one from an empty list."""
    return pc.field(column).isin(pa.array(list(values), pa.string()))


def in_order(clips: pa.Table) -> pa.Table:
    return clips.sort_by([(name, "ascending") for name in ("recording_id", "start_ms", "end_ms", "clip_id")])


def spans_by_recording(clips: pa.Table) -> dict[str, list[Span]]:
    """The distinct spans of each recording, in order."""
    spans: dict[str, set[Span]] = {}
    for name, start, end in zip(*(clips[c].to_pylist() for c in ("recording_id", "start_ms", "end_ms")), strict=True):
        spans.setdefault(name, set()).add(Span(start, end))
    return {name: sorted(found) for name, found in spans.items()}


def hours(clips: pa.Table) -> float:
    return float(pc.sum(pc.subtract(clips["end_ms"], clips["start_ms"])).as_py() or 0) / 3_600_000


def table_digest(table: pa.Table) -> str:
    """A key of the values alone, however they lie in memory."""
    return digest(
        table.column_names, *(digest(batch.to_pydict()) for batch in table.combine_chunks().to_batches(10_000))
    )
