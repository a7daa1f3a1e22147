"""Stored streams: `<folder>/<model>/<recording_id>.ctm`, reused while the audio and the model are unchanged.

A stream that this package made has a `.json` beside it that says what from. One without is used as it is.
"""

import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.emissions import SYMBOLS, Letters
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import atomic, write_text

LETTERS_SUFFIX = ".letters.npz"


@dataclass(frozen=True)
class StreamStore:
    writable: Path
    read_only: tuple[Path, ...] = ()

    def paths(self, model: Model, recording_id: str) -> list[Path]:
        folders = (*self.read_only, self.writable)
        return [path for folder in folders if (path := folder / model.name / f"{recording_id}.ctm").is_file()]

    def find(self, model: Model, recording_id: str, audio_key: Callable[[], str]) -> Path | None:
        for path in self.paths(model, recording_id):
            made = provenance(path)
            if made is None:
                return path
            # A machine that does not have the model takes the stream's word for which revision it was.
            same_model = model.source is None or (made["source"], made["revision"]) == (
                model.public_source,
                model.revision or made["revision"],
            )
            if same_model and made["audio"] == audio_key():
                return path
        return None

    def put(
        self, model: Model, recording_id: str, audio_key: str, words: Sequence[Word], letters: Letters | None
    ) -> Path:
        """The CTM goes last, so that one that exists is whole and is described by its record."""
        path, text = self.writable / model.name / f"{recording_id}.ctm", ctm_text(recording_id, words)
        path.unlink(missing_ok=True)
        if letters is not None:
            with atomic(path.with_suffix(LETTERS_SUFFIX)) as temporary, temporary.open("wb") as file:
                np.savez_compressed(file, letters=letters)
        made = {"source": model.public_source, "revision": model.revision, "audio": audio_key}
        write_text(path.with_suffix(".json"), json.dumps({**made, "ctm": digest(text.encode())}))
        write_text(path, text)
        return path


def provenance(stream: Path) -> dict[str, Any] | None:
    """What a stream was made from, unless it came from elsewhere or has been edited since."""
    try:
        made: dict[str, Any] = json.loads(stream.with_suffix(".json").read_text(encoding="utf-8"))
        return made if made["ctm"] == digest(stream.read_bytes()) else None
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def stored_letters(stream: Path) -> Letters | None:
    if not (path := stream.with_suffix(LETTERS_SUFFIX)).exists():
        return None
    try:
        with np.load(path) as file:
            letters: Letters = file["letters"].astype(np.uint8, copy=False).reshape(-1, len(SYMBOLS))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}. Delete it and its .ctm to make them again.") from error
    return letters


def stored_models(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("[!.]*") if path.is_dir() and any(path.rglob("*.ctm")))
