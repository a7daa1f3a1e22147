"""Dividing a config's clips into shards."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import in_order
from childes_aligned.metadata.ranges import POSITIVE
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.release.schema import in_config_order
from childes_aligned.metadata.storage.digests import digest

SHARD_HOURS = 8.0  # about 500 MB of FLAC


class Shard(NamedTuple):
    config: str
    split: str
    clips: pa.Table


def plan_shards(clips: pa.Table, shard_hours: float = SHARD_HOURS) -> Iterator[Shard]:
    """Whether a shard ends after a recording is drawn from that recording's id, so a change to one moves few others."""
    POSITIVE.check("shard_hours", shard_hours)
    target_ms = shard_hours * 3_600_000
    for config in in_config_order(pc.unique(clips["config"]).to_pylist()):
        for split in SPLITS:
            rows = in_order(clips.filter((pc.field("config") == config) & (pc.field("split") == split)))
            lengths = pa.table({"id": rows["recording_id"], "ms": pc.subtract(rows["end_ms"], rows["start_ms"])})
            totals = lengths.group_by("id").aggregate([("ms", "sum"), ("ms", "count")]).sort_by("id")
            first = 0
            last = 0
            held_ms = 0
            for recording in totals.to_pylist():
                last += recording["ms_count"]
                held_ms += recording["ms_sum"]
                drawn = int(digest(recording["id"])[:8], 16) / 2**32 < recording["ms_sum"] / target_ms
                if drawn or held_ms >= 2 * target_ms or last == len(rows):
                    yield Shard(config, split, rows.slice(first, last - first))
                    first = last
                    held_ms = 0
