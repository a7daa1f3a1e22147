"""What the formats with one file for each shard have in common."""

from pathlib import Path

from childes_aligned.builder.export.card_header import (
    CARD,
    LICENCE,
    DataFiles,
    card_text,
    configs_header,
    read_card_header,
)
from childes_aligned.builder.export.formats.protocol import Output, Written
from childes_aligned.builder.export.shards import Shard
from childes_aligned.metadata.release.schema import in_config_order
from childes_aligned.metadata.storage.digests import file_digest

SHARD_FOLDER = "data"
UNNAMED = "shard"  # the name of a shard's file while it is written
_NOTICE = (
    "Clips rebuilt by childes-aligned. TalkBank's Ground Rules forbid redistributing its audio: keep this folder "
    "private.\n"
)


def name_by_content(shard: Shard, folder: Path, suffix: str) -> str:
    """Give the file that was just written its name. An unchanged shard keeps its name, and is not uploaded again."""
    name = f"{SHARD_FOLDER}/{shard.config}/{shard.split}-{file_digest(folder / UNNAMED)[:20]}.{suffix}"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / UNNAMED).replace(folder / name)
    return name


def data_files(written: Written) -> DataFiles:
    files: DataFiles = {}
    for shard, names in written:
        files.setdefault(shard.config, {}).setdefault(shard.split, []).extend(names)
    return files


def card_for(files: DataFiles, output: Output) -> dict[str, bytes]:
    earlier = read_card_header(output.folder).files
    files = {**{config: earlier[config] for config in output.other_configs if config in earlier}, **files}
    files = {config: files[config] for config in in_config_order(files)}
    header = {"license": LICENCE, "version": output.version, "configs": configs_header(files)}
    return {CARD: card_text(header, _NOTICE).encode()}


def card_index(written: Written, output: Output) -> dict[str, bytes]:
    return card_for(data_files(written), output)
