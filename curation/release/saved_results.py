"""Each recording's result, kept so that a second run redoes only what has changed."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from childes_aligned.curation.release.results import Result, pack, unpack
from childes_aligned.metadata.records import Place, Transcript
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.files import atomic
from childes_aligned.metadata.version import __version__

_TABLES = ("clips", "left_out")
_BYTES = ("packed_utterances", "fingerprint")


@dataclass(frozen=True)
class SavedResults:
    """A folder with a file for each recording. They are Arrow, not pickles: a folder may come from someone else."""

    folder: Path

    def reuse_or_make(
        self, transcript: Transcript, media: Path, options: Callable[[], object], make: Callable[[], Result]
    ) -> Result:
        """The saved result if it came from the same transcript, media and options, and otherwise a new one.

        `options` is called again after the work, which may have fetched a model and so learnt its revision.
        """
        path = self.folder / digest(transcript.recording_id)
        inputs = digest(__version__, transcript.key, transcript.place, file_state(media))
        result = _load(path, digest(inputs, options()))
        if result is None:
            result = make()
            _save(path, result, digest(inputs, options()))
        return result


def _save(path: Path, result: Result, key: str) -> None:
    plain = dict(vars(result))
    binary = {name: pack(plain.pop(name)) for name in _TABLES} | {name: plain.pop(name) for name in _BYTES}
    with atomic(path) as temporary:
        temporary.write_bytes(pack(pa.Table.from_pylist([{"key": key, "plain": json.dumps(plain), **binary}])))


def _load(path: Path, key: str) -> Result | None:
    try:
        (row,) = unpack(path.read_bytes()).to_pylist()
    except (OSError, ValueError, pa.ArrowException):
        return None
    if row["key"] != key:
        return None
    plain = json.loads(row["plain"])
    plain |= {"place": Place(*plain["place"]), "children": tuple(plain["children"])}
    return Result(**plain, **{name: unpack(row[name]) for name in _TABLES}, **{name: row[name] for name in _BYTES})
