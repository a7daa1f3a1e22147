"""Writing a release, so that a crash leaves the old one or the new one."""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.metadata.errors import ReleaseError, UsageError
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import COMMITTED, Release
from childes_aligned.metadata.release.schema import FILES, FORMAT, FORMAT_VERSION, INFO, SCHEMAS
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.version import __version__

_ROW_GROUP_ROWS = 100_000


def check_writable(folder: Path) -> None:
    """Refuse a folder in which a release would replace files that are not a release's."""
    if taken := [name for name in FILES if (folder / name).exists()]:
        try:
            Release(folder)
        except ReleaseError:
            raise UsageError(
                f"{folder / taken[0]} exists and is not part of a release. Choose another folder."
            ) from None


def write_release(folder: Path, version: str, info: ReleaseInfo, tables: Mapping[str, Iterable[pa.Table]]) -> Release:
    """Replace the release in a locked folder in one step. Each table is given in pieces."""
    check_writable(folder)
    staged = folder / WORK / "staged"
    committed = folder / WORK / COMMITTED
    _move_into_place(committed, folder)
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir(parents=True)
    for name in SCHEMAS:
        _write_table(staged / f"{name}.parquet", tables[name], SCHEMAS[name])
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": version, "made_with": __version__}
    (staged / INFO).write_text(json.dumps(header | info.to_json(), indent=2) + "\n", encoding="utf-8")
    _ = Release(staged).clips  # never replace a good release with one that does not open
    staged.rename(committed)
    _move_into_place(committed, folder)
    return Release(folder)


def _write_table(path: Path, pieces: Iterable[pa.Table], schema: pa.Schema) -> None:
    pending = []
    rows = 0
    writer = None
    for piece in pieces:
        pending.append(piece)
        rows += len(piece)
        if rows >= _ROW_GROUP_ROWS:
            writer = writer or pq.ParquetWriter(path, piece.schema, compression="zstd")
            writer.write_table(pa.concat_tables(pending).combine_chunks())
            pending = []
            rows = 0
    with writer or pq.ParquetWriter(path, pending[0].schema if pending else schema, compression="zstd") as writer:
        if pending:
            writer.write_table(pa.concat_tables(pending).combine_chunks())


def _move_into_place(committed: Path, folder: Path) -> None:
    if committed.exists():
        for file in sorted(committed.iterdir()):
            file.replace(folder / file.name)
        committed.rmdir()
