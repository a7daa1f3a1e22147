"""The frozen records that flow through the package."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

SAMPLE_RATE = 16_000
SAMPLES_PER_MS = SAMPLE_RATE // 1000
MAX_RECORDING_MS = 48 * 3_600_000
SPLITS = ("train", "validation", "test")


class Span(NamedTuple):
    """The half-open stretch `[start_ms, end_ms)` of a recording."""

    start_ms: int
    end_ms: int

    @property
    def duration_ms(self) -> int:
        return self.end_ms - self.start_ms

    def overlap_ms(self, other: "Span") -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))


class Word(NamedTuple):
    text: str
    start_ms: int
    end_ms: int


class Utterance(NamedTuple):
    """A main-tier line: its raw CHAT without bullets, and the span of all its bullets."""

    speaker: str
    text: str
    bullet: Span | None = None


class Place(NamedTuple):
    """Where a recording sits in TalkBank's layout, whichever folder was given as the root."""

    recording_id: str
    corpus: str
    path: str  # from the corpus folder down: Brown/Adam/020304
    collection: str | None = None


@dataclass(frozen=True)
class Speaker:
    role: str = ""
    age: str | None = None
    sex: str | None = None
    group: str | None = None

    @property
    def is_target(self) -> bool:
        return self.role.lower() == "target_child"


@dataclass(frozen=True)
class Transcript:
    place: Place
    languages: tuple[str, ...]
    speakers: Mapping[str, Speaker]
    utterances: tuple[Utterance, ...]
    has_media: bool = True

    @property
    def targets(self) -> dict[str, Speaker]:
        return {code: speaker for code, speaker in self.speakers.items() if speaker.is_target}


class Timing(NamedTuple):
    """What a method decided about one utterance."""

    span: Span | None
    status: str
    reason: str = ""  # why there is no span
    confidence: float | None = None
    votes: tuple[tuple[str, Span], ...] = ()
    words: tuple[Word, ...] = ()


class LeftOut(NamedTuple):
    """Something that is not in a config. A fault is a defect of the input, not the working of a rule."""

    recording_id: str
    reason: str
    detail: str = ""
    fault: bool = False
    config: str | None = None  # None: every config
    utterance_index: int | None = None
    duration_ms: int | None = None
