"""The frozen records that flow through the package."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from childes_aligned.metadata.languages import UNDETERMINED
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.statuses import LineStatus

SAMPLE_RATE = 16_000
SAMPLES_PER_MS = SAMPLE_RATE // 1000
MAX_RECORDING_MS = 48 * 3_600_000
SPLITS = ("train", "validation", "test")
SHORTEST_LINE_MS = 50  # nothing shorter is speech
UNINTELLIGIBLE = "xxx"
TARGET_CHILD = "Target_Child"  # the role of a child whom a corpus is about
PARTICIPANT = "Participant"  # the role of a speaker of whom nothing is known
UNNAMED_SPEAKER = "SPEAKER"  # the code of the speaker of a file that has no labels


class Span(NamedTuple):
    """The half-open stretch `[start_ms, end_ms)` of a recording."""

    start_ms: int
    end_ms: int

    @property
    def duration_ms(self) -> int:
        return self.end_ms - self.start_ms

    def overlap_ms(self, other: "Span") -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))

    def corresponding(self, ms: int, other: "Span") -> int:
        """The time that is as far through the other span as `ms` is through this one, which must have a length."""
        share = min(1, max(0, (ms - self.start_ms) / self.duration_ms))
        return other.start_ms + round(share * other.duration_ms)


class Word(NamedTuple):
    text: str
    start_ms: int
    end_ms: int

    @property
    def span(self) -> Span:
        return Span(self.start_ms, self.end_ms)


class Speech(NamedTuple):
    """What was said on a line, and what the transcriber marked about it, whatever the format of the transcript."""

    words: tuple[str, ...] = ()  # in lower case, with UNINTELLIGIBLE for each stretch that has no transcription
    is_vocal: bool = False  # the speaker makes a sound (words, a laugh or a cry), as against a silent action
    language: str | None = None  # the code of the line's language, if it is marked
    # The languages marked on single words. An empty code stands for whichever is not the line's own.
    word_languages: tuple[str, ...] = ()
    overlaps_previous: bool = False
    overlaps_next: bool = False
    has_interjection: bool = False  # someone else says a word in the middle of the line

    @property
    def has_overlap(self) -> bool:
        return self.overlaps_previous or self.overlaps_next or self.has_interjection


class Utterance(NamedTuple):
    """One speaker's line of a transcript."""

    speaker: str
    text: str  # as the transcript writes it, with its codes and without its times
    speech: Speech
    bullet: Span | None = None  # the transcript's own times


class Place(NamedTuple):
    """Where a recording sits in TalkBank's layout, whichever folder was given as the root."""

    recording_id: str
    corpus: str
    path: str  # from the corpus folder down: Brown/Adam/020304
    collection: str | None = None
    media: str | None = None  # the stem of the media file, if the transcript names one that is not its own


@dataclass(frozen=True)
class Speaker:
    role: str = ""
    age: str | None = None
    sex: str | None = None
    group: str | None = None
    child_id: str | None = None  # if the input itself says who the child is
    # These two help to tell children apart, and never enter a release.
    name: str | None = None
    born: date | None = None
    labels: tuple[str, ...] = ()  # what the file calls the speaker besides their code, such as the names of tiers

    @cached_property
    def is_target_child(self) -> bool:
        return self.role.lower() == TARGET_CHILD.lower()


@dataclass(frozen=True)
class Transcript:
    place: Place
    languages: tuple[str, ...]
    speakers: Mapping[str, Speaker]
    utterances: tuple[Utterance, ...]
    has_media: bool = True
    recorded: date | None = None
    key: str = field(default="", compare=False)  # a digest of the content, for caches

    @property
    def recording_id(self) -> str:
        return self.place.recording_id

    @property
    def children(self) -> dict[str, Speaker]:
        """The target children, by speaker code. They decide the recording's split, whoever's clips are made."""
        return {code: speaker for code, speaker in self.speakers.items() if speaker.is_target_child}

    @property
    def main_language(self) -> str:
        """The first that the transcript names. It is the language of each line that marks none."""
        return self.languages[0] if self.languages else UNDETERMINED

    def language_of(self, line: Utterance) -> str:
        return line.speech.language or self.main_language

    def languages_in(self, line: Utterance) -> set[str]:
        """The language of a line, and those of its foreign words."""
        own = self.language_of(line)
        other = next((code for code in self.languages if code != own), UNDETERMINED)
        return {own, *(code or other for code in line.speech.word_languages)}


class Timing(NamedTuple):
    """What an aligner decided about one utterance."""

    span: Span | None
    status: LineStatus
    reason: Reason | None = None  # why there is no span
    confidence: float | None = None
    votes: tuple[tuple[str, Span], ...] = ()
    words: tuple[Word, ...] = ()
    phones: tuple[Word, ...] = ()

    @classmethod
    def unresolved(
        cls, reason: Reason, *, confidence: float | None = None, votes: tuple[tuple[str, Span], ...] = ()
    ) -> "Timing":
        return cls(None, LineStatus.UNRESOLVED, reason, confidence, votes)


class LeftOut(NamedTuple):
    """Something that is not in a config. A fault is a defect of the input, not the working of a rule."""

    recording_id: str
    reason: Reason
    detail: str = ""
    fault: bool = False
    config: str | None = None  # None: every config
    utterance_index: int | None = None
    duration_ms: int | None = None
