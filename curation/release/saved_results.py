"""Each recording's result, kept so that a second run redoes only what has changed."""

import json
from pathlib import Path

import pyarrow as pa

from childes_aligned.curation.release.results import Result, pack, unpack
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.storage.files import atomic

_TABLES, _BYTES = ("clips", "left_out"), ("packed_utterances", "fingerprint")


def save_result(path: Path, result: Result, key: str) -> None:
    """As Arrow, not a pickle: a release's folder may come from someone else."""
    plain = dict(vars(result))
    binary = {name: pack(plain.pop(name)) for name in _TABLES} | {name: plain.pop(name) for name in _BYTES}
    with atomic(path) as temporary:
        temporary.write_bytes(pack(pa.Table.from_pylist([{"key": key, "plain": json.dumps(plain), **binary}])))


def load_result(path: Path, key: str | None = None) -> Result | None:
    """None if there is none that is whole and, given a key, that was made from the same inputs."""
    try:
        (row,) = unpack(path.read_bytes()).to_pylist()
    except (OSError, ValueError, pa.ArrowException):
        return None
    if key not in (None, row["key"]):
        return None
    plain = json.loads(row["plain"])
    plain |= {"place": Place(*plain["place"]), "targets": tuple(plain["targets"])}
    return Result(**plain, **{name: unpack(row[name]) for name in _TABLES}, **{name: row[name] for name in _BYTES})
