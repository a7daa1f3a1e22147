"""The header of a dataset card, which tells `datasets` where the shards are."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from childes_aligned.metadata.children.places import is_safe_id
from childes_aligned.metadata.errors import ReleaseError

CARD = "README.md"
LICENCE = "cc-by-nc-sa-3.0"  # TalkBank's
DataFiles = dict[str, dict[str, list[str]]]  # by config and split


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
