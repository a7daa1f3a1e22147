"""Who speaks when, as far as the sound alone shows it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from childes_aligned.builder.audio.arrays import Floats

TRACKS = 3
_STEPS = 255  # in which a probability is stored


@dataclass(frozen=True)
class Activity:
    """Probabilities, with one row for each 20 ms.

    A voice keeps its track for as long as it is heard every few seconds. After that, another voice may take the track.
    """

    tracks: Floats  # (frames, TRACKS): that the voice on each track speaks
    overlap: Floats  # that two of them do

    @property
    def speech(self) -> Floats:
        """That any does."""
        speech: Floats = np.clip(self.tracks.sum(axis=1) - self.overlap, 0, 1)
        return speech

    @classmethod
    def of_columns(cls, columns: Floats) -> "Activity":
        """From the tracks and the overlap side by side, rounded as they are stored."""
        rounded = (np.rint(_STEPS * columns) / _STEPS).astype(np.float32)
        return cls(rounded[:, :TRACKS], rounded[:, TRACKS])

    def of_length(self, frames: int) -> "Activity":
        """Cut short or filled up with silence. A stream may be brought to another encoding of its recording."""
        missing = max(0, frames - len(self.overlap))
        return Activity(
            np.pad(self.tracks[:frames], ((0, missing), (0, 0))), np.pad(self.overlap[:frames], (0, missing))
        )

    @classmethod
    def of_silence(cls, frames: int) -> "Activity":
        return cls.of_columns(np.zeros((frames, TRACKS + 1), np.float32))

    @classmethod
    def load(cls, path: Path) -> "Activity":
        with np.load(path) as file:
            return cls.of_columns(file["activity"].reshape(-1, TRACKS + 1) / _STEPS)

    def save(self, path: Path) -> None:
        columns = np.column_stack([self.tracks, self.overlap])
        with path.open("wb") as file:
            np.savez_compressed(file, activity=np.rint(_STEPS * columns).astype(np.uint8))
