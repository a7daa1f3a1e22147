"""Each recording's result, kept so that a second run redoes only what has changed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.media.marks import AudioMarks
from childes_aligned.curation.release.results import Result, pack, sighting_of, signature_of, unpack
from childes_aligned.metadata.records import Transcript
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.files import atomic
from childes_aligned.metadata.version import __version__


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
        result = _load(path, digest(inputs, options()), transcript, media)
        if result is None:
            result = make()
            _save(path, result, digest(inputs, options()))
        return result


def _save(path: Path, result: Result, key: str) -> None:
    """What the transcript itself gives is not saved, so that no name or birth date is ever written."""
    assert result.audio is not None
    tables = {"utterances": result.packed_utterances, "clips": pack(result.clips), "left_out": pack(result.left_out)}
    with atomic(path) as temporary:
        temporary.write_bytes(pack(pa.Table.from_pylist([{"key": key, "audio": result.audio._asdict(), **tables}])))


def _load(path: Path, key: str, transcript: Transcript, media: Path) -> Result | None:
    try:
        (row,) = unpack(path.read_bytes()).to_pylist()
    except (OSError, ValueError, pa.ArrowException):
        return None
    if row["key"] != key:
        return None
    return Result(
        sighting=sighting_of(transcript, media),
        text_signature=signature_of(transcript),
        packed_utterances=row["utterances"],
        clips=unpack(row["clips"]),
        left_out=unpack(row["left_out"]),
        audio=AudioMarks(**row["audio"]),
    )
