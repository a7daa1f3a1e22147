"""What the three decoders have in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.metadata.errors import MediaError, clock

# PyAV 18 refuses a file whose tags are not UTF-8 unless it is told otherwise. PyAV 19 has no such argument or refusal.
_ACCEPT_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}

_CONTAINERS = (
    *("mp3", "mov", "wav", "w64", "flac", "aac", "ogg", "matroska", "aiff", "caf", "au", "nistsphere", "amr"),
    *("asf", "avi", "mpeg", "mpegts", "flv"),
)


class Section(NamedTuple):
    """A stretch with one sample rate. Only an mp3 that was joined from several has more than one."""

    rate: int
    frames: int


class Decoder(ABC):
    """The samples of a file at its own rate, exactly as a full decode gives them."""

    path: Path
    sections: tuple[Section, ...]
    cut_short = False  # the header promises more audio than the file holds
    seeks_exactly = True

    @abstractmethod
    def read(self, section: int, first: int, last: int) -> Floats:
        """Frames `[first, last)` as (channels, frames). There are fewer at the section's end."""

    def glance(self, section: int, first: int, last: int) -> Floats:
        """Like `read`, but quick wherever it is, at the price of being exact only to the ear."""
        return self.read(section, first, last)

    @abstractmethod
    def close(self) -> None: ...


def open_container(path: Path) -> InputContainer:
    # A playlist saved under an audio name must not make FFmpeg open other files or addresses.
    options = {"format_whitelist": ",".join(_CONTAINERS), "protocol_whitelist": "file"}
    container: InputContainer = av.open(str(path.absolute()), mode="r", options=options, **_ACCEPT_ANY_TAGS)
    return container


def damaged(path: Path, ms: float, cause: object) -> MediaError:
    return MediaError(f"{path} is damaged at {clock(ms)} ({cause}), so later times may be shifted. Download it again.")
