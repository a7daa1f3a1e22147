"""Stored word streams: `<folder>/<model>/<recording_id>.ctm`, reused while the audio and the model are unchanged.

A stream that this package made has a `.json` beside it that says what it was made from. One without is used as it is.
"""

import json
import string
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.emissions import EmissionFormat, Emissions
from childes_aligned.curation.recognisers.precision import Precision, requested_precision
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.errors import InputError, UsageError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, atomic, write_text
from childes_aligned.metadata.storage.paths import StrPath, absolute

EMISSIONS_SUFFIX = ".letters.npz"
TOKENS_SUFFIX = ".tokens.npz"
ACTIVITY_SUFFIX = ".activity.npz"
_OURS = "made-by-curate"  # marks a folder that `curate` fills, as against one that it only reads
# What a file of emissions holds if it does not state its format.
_ENGLISH_LETTERS = EmissionFormat(("", " ", "'", *string.ascii_lowercase), frame_ms=20)


class Provenance(NamedTuple):
    """What a stream was made from."""

    source: str | None
    revision: str | None
    audio: str  # a digest of the media file
    ctm: str  # a digest of the stream itself
    precision: str | None = None  # older streams do not say
    language: str = DEFAULT_LANGUAGE.code  # that the model was told to hear


@dataclass(frozen=True)
class StreamStore:
    writable: Path
    read_only: tuple[Path, ...] = ()

    def paths(self, model: Model, recording_id: str) -> list[Path]:
        folders = (*self.read_only, self.writable)
        names = dict.fromkeys([recording_id, *(unicodedata.normalize(form, recording_id) for form in ("NFC", "NFD"))])
        return [path for folder in folders for name in names if (path := folder / model.name / f"{name}.ctm").is_file()]

    def find(self, model: Model, recording_id: str, audio_key: Callable[[], str]) -> Path | None:
        for path in self.paths(model, recording_id):
            made = provenance(path)
            if made is None or (_is_from(model, made) and made.audio == audio_key()):
                return path
        return None

    def put(
        self,
        model: Model,
        recording_id: str,
        audio_key: str,
        words: Sequence[Word],
        emissions: Emissions | TopTokens | None,
        precision: Precision | None = None,
        activity: Activity | None = None,
    ) -> Path:
        """The CTM goes last, so that one that exists is whole and is described by its record."""
        path = self.writable / model.name / f"{recording_id}.ctm"
        text = ctm_text(recording_id, words)
        path.unlink(missing_ok=True)
        if isinstance(emissions, TopTokens):
            with atomic(path.with_suffix(TOKENS_SUFFIX)) as temporary:
                emissions.save(temporary)
        elif emissions is not None:
            with atomic(path.with_suffix(EMISSIONS_SUFFIX)) as temporary, temporary.open("wb") as file:
                format = emissions.format
                np.savez_compressed(file, letters=emissions.costs, tokens=format.tokens, frame_ms=format.frame_ms)
        if activity is None:
            path.with_suffix(ACTIVITY_SUFFIX).unlink(missing_ok=True)
        else:
            with atomic(path.with_suffix(ACTIVITY_SUFFIX)) as temporary:
                activity.save(temporary)
        made = Provenance(
            model.public_source, model.revision, audio_key, digest(text.encode()), precision, model.language.code
        )
        write_text(path.with_suffix(".json"), json.dumps(made._asdict()))
        write_text(path, text)
        return path


def open_store(streams: StrPath | None, out: Path, previous: StrPath | None) -> tuple[StreamStore, list[str]]:
    """Where a curation reads and writes its streams, and the models of those that the user brought."""
    earlier = (absolute(previous) / "streams",) if previous else ()
    if streams is None:
        return StreamStore(out / "streams", earlier), []
    folder = absolute(streams)
    marker = folder / WORK / _OURS
    if not marker.exists():
        if brought := stored_models(folder):
            return StreamStore(out / "streams", (folder, *earlier)), brought
        if any(folder.glob("[!.]*")):
            raise UsageError(
                f"{folder} has no streams at <model>/<recording_id>.ctm. Give such a folder, or a new one."
            )
        write_text(marker, "")
    return StreamStore(folder, earlier), []


def provenance(stream: Path) -> Provenance | None:
    """None if the stream came from elsewhere, or has been edited since it was made."""
    try:
        stored = json.loads(stream.with_suffix(".json").read_text(encoding="utf-8"))
        made = Provenance(**stored)
        return made if made.ctm == digest(stream.read_bytes()) else None
    except (FileNotFoundError, ValueError, TypeError):
        return None


def stored_emissions(stream: Path) -> Emissions | None:
    path = stream.with_suffix(EMISSIONS_SUFFIX)
    if not path.exists():
        return None
    with _reading(path), np.load(path) as file:
        format = _ENGLISH_LETTERS
        if "tokens" in file:
            format = EmissionFormat(tuple(file["tokens"].tolist()), int(file["frame_ms"]))
        return Emissions(format, file["letters"].astype(np.uint8, copy=False).reshape(-1, len(format.tokens)))


def stored_tokens(stream: Path) -> TopTokens | None:
    path = stream.with_suffix(TOKENS_SUFFIX)
    if not path.exists():
        return None
    with _reading(path):
        return TopTokens.load(path)


def stored_activity(stream: Path) -> Activity | None:
    path = stream.with_suffix(ACTIVITY_SUFFIX)
    if not path.exists():
        return None
    with _reading(path):
        return Activity.load(path)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, zlib.error, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}. Delete it and its .ctm to make them again.") from error


def stored_models(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("[!.]*") if path.is_dir() and any(path.rglob("*.ctm")))


def _is_from(model: Model, made: Provenance) -> bool:
    """A machine that does not have the model takes the stream's word for which revision it was.

    Any precision will do unless one is asked for, so that streams from a GPU can be used on a CPU.
    """
    if model.source is None:
        return True
    if requested_precision() not in (None, made.precision) or made.language != model.language.code:
        return False
    return made.source == model.public_source and model.revision in (None, made.revision)
