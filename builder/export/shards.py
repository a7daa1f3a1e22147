"""Dividing a config's clips into shards, and the card header that tells `datasets` where they are."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from childes_aligned.builder.clips.tables import in_order
from childes_aligned.metadata.children.corpora import is_safe_id
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.ranges import POSITIVE
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.storage.files import digest

SHARD_HOURS = 8.0  # about 500 MB of FLAC
CARD = "README.md"
LICENCE = "cc-by-nc-sa-3.0"  # TalkBank's

DataFiles = dict[str, dict[str, list[str]]]  # by config and split


class Shard(NamedTuple):
    config: str
    split: str
    clips: pa.Table


def plan_shards(clips: pa.Table, shard_hours: float = SHARD_HOURS) -> Iterator[Shard]:
    """Whether a shard ends after a recording is drawn from that recording's id, so a change to one moves few others."""
    POSITIVE.check("shard_hours", shard_hours)
    target_ms = shard_hours * 3_600_000
    for config in sorted(pc.unique(clips["config"]).to_pylist(), key=lambda name: (name != "general", name)):
        for split in SPLITS:
            rows = in_order(clips.filter((pc.field("config") == config) & (pc.field("split") == split)))
            lengths = pa.table({"id": rows["recording_id"], "ms": pc.subtract(rows["end_ms"], rows["start_ms"])})
            totals = lengths.group_by("id").aggregate([("ms", "sum"), ("ms", "count")]).sort_by("id")
            first = last = held_ms = 0
            for recording in totals.to_pylist():
                last += recording["ms_count"]
                held_ms += recording["ms_sum"]
                drawn = int(digest(recording["id"])[:8], 16) / 2**32 < recording["ms_sum"] / target_ms
                if drawn or held_ms >= 2 * target_ms or last == len(rows):
                    yield Shard(config, split, rows.slice(first, last - first))
                    first, held_ms = last, 0


def configs_header(files: DataFiles) -> list[dict[str, Any]]:
    return [
        {
            "config_name": config,
            "default": number == 0,
            "data_files": [{"split": s, "path": p} for s, p in splits.items()],
        }
        for number, (config, splits) in enumerate(files.items())
    ]


def card_text(header: Mapping[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(dict(header), sort_keys=False, allow_unicode=True)}---\n\n{body}"


class CardHeader(NamedTuple):
    files: DataFiles
    version: str | None


def read_card_header(folder: Path) -> CardHeader:
    """The shards that a folder's card lists. There are none if it has no such card."""
    try:
        header = yaml.safe_load((folder / CARD).read_text(encoding="utf-8").split("\n---\n")[0])
        files = {c["config_name"]: {d["split"]: list(d["path"]) for d in c["data_files"]} for c in header["configs"]}
    except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError):
        return CardHeader({}, None)
    if not all(isinstance(name, str) and is_safe_id(name) for name in all_files(files)):
        raise ReleaseError(f"{folder / CARD} lists a file outside its own folder.")
    return CardHeader(files, header.get("version"))


def all_files(files: Mapping[str, Mapping[str, Sequence[str]]]) -> list[str]:
    return [name for splits in files.values() for names in splits.values() for name in names]
