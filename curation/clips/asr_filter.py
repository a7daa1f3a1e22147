"""The `asr` config's filter: a clip stays if a recogniser hears neither much more nor much less than its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jiwer

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.clips.merging import Clip
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable, without_fillers
from childes_aligned.metadata.ranges import check_settings
from childes_aligned.metadata.records import LeftOut


@dataclass(frozen=True)
class AsrSettings:
    model: str | None = None  # by default, the best that the ensemble already uses
    max_insertion_rate: float = 0.25
    max_deletion_rate: float = 0.25

    def __post_init__(self) -> None:
        check_settings("asr", self, {})


class Errors(NamedTuple):
    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def count_errors(reference: str, heard: str) -> Errors:
    said = comparable(reference)
    said, got = without_fillers(said, comparable(heard, f" {' '.join(said)} "))
    counts = jiwer.process_words(" ".join(said), " ".join(got))
    return Errors(len(said), counts.substitutions, counts.deletions, counts.insertions)


def objection(errors: Errors, settings: AsrSettings) -> str | None:
    """Substitutions are no objection: they are what a recogniser has to learn from children."""
    if errors.insertions > settings.max_insertion_rate * errors.words:
        return "recogniser heard extra words"
    return "recogniser missed words" if errors.deletions > settings.max_deletion_rate * errors.words else None


def filter_clips(
    model: Model, settings: AsrSettings, recording: Recording, recording_id: str, clips: Sequence[Clip]
) -> tuple[list[Clip], list[LeftOut]]:
    kept, left_out = [], []
    for clip, heard in zip(clips, clip_texts(model, (recording.read(clip.span) for clip in clips)), strict=True):
        if reason := objection(count_errors(clip.text, heard), settings):
            left_out += clip.left_out(recording_id, reason, f"heard: {heard}")
        else:
            kept.append(clip)
    return kept, left_out
