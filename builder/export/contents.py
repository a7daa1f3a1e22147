"""What an export's folder holds already. A run replaces the configs that it cuts, and keeps the others."""

import json
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.export.card_header import CARD
from childes_aligned.builder.export.formats.registry import FORMATS
from childes_aligned.builder.export.formats.shard_files import SHARD_FOLDER
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.storage.files import WORK, write_text
from childes_aligned.metadata.storage.owned_files import OwnedFiles


def config_of(name: str) -> str | None:
    """The config that one of an export's files belongs to. The card belongs to none."""
    if name == CARD:
        return None
    return name.removeprefix(f"{SHARD_FOLDER}/").partition("/")[0]


def other_configs_files(owned: OwnedFiles, clips: pa.Table, format: str) -> list[str]:
    """The files that must stay. A folder in another format, or with its children in other splits, is refused."""
    suffixes = {name.rpartition(".")[2] for name in owned.names}
    if others := [name for name, other in FORMATS.items() if name != format and other.suffix in suffixes]:
        raise UsageError(f"{owned.folder} holds clips in the {others[0]} format. Choose another folder for {format}.")
    configs = set(pc.unique(clips["config"]).to_pylist())
    kept = sorted(name for name in owned.names if config_of(name) not in (None, *configs))
    stored = _stored_splits(owned.folder)
    new = {child: split for own in _splits(clips).values() for child, split in own.items()}
    for config in {config_of(name) for name in kept}:
        if moved := sorted(child for child, split in stored.get(config, {}).items() if new.get(child, split) != split):
            raise UsageError(
                f"{owned.folder} holds {config} clips of a release that has {moved[0]} in another split. "
                "Rebuild every config, or choose another folder."
            )
    return kept


def note_splits(folder: Path, clips: pa.Table) -> None:
    write_text(folder / WORK / "splits.json", json.dumps({**_stored_splits(folder), **_splits(clips)}))


def _splits(clips: pa.Table) -> dict[str | None, dict[str, str]]:
    """The split of each child, by config."""
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for row in clips.group_by(["config", "child_id", "split"]).aggregate([]).to_pylist():
        splits[row["config"]][row["child_id"]] = row["split"]
    return splits


def _stored_splits(folder: Path) -> dict[str | None, dict[str, str]]:
    path = folder / WORK / "splits.json"
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}
