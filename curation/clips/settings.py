"""How lines are merged and padded, and how the `asr` clips are filtered."""

import math
from dataclasses import dataclass
from enum import StrEnum

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.ranges import SHARE, Range, check_settings
from childes_aligned.metadata.records import MAX_RECORDING_MS


@dataclass(frozen=True)
class ClipSettings:
    merge_gap_ms: int = 1000
    padding_ms: int = 500
    max_merged_ms: int = 30_000  # what Whisper takes
    stop_at_others: bool = True  # neither padding nor merging takes in another utterance
    silence_dbfs: float = -60.0
    merge_unintelligible: bool = False  # a line with xxx may join a clear one, which then has no asr clip

    def __post_init__(self) -> None:
        check_settings("clips", self, {"silence_dbfs": Range(-math.inf, 0), "padding_ms": Range(0, 60_000)})


PAPER_CLIPS = ClipSettings(max_merged_ms=MAX_RECORDING_MS, stop_at_others=False, merge_unintelligible=True)


class AsrFilterName(StrEnum):
    PLACEMENT = "placement"  # drops clips that may be misplaced or that hold other talk
    PAPER = "paper"  # drops clips in which a recogniser hears too many words or too few


@dataclass(frozen=True)
class AsrSettings:
    # The paper's filter
    model: str | None = None  # by default, the best that the ensemble already uses
    max_insertion_rate: float = 0.25
    max_deletion_rate: float = 0.25
    # The placement filter
    min_confidence: float = 0.5
    max_other_words: int = 1  # of another speaker's line, heard in the clip

    filter: str | None = None  # by default the method's own, or the paper's if one of its settings is changed

    def __post_init__(self) -> None:
        check_settings("asr", self, {"min_confidence": SHARE})
        if self.filter not in (None, *AsrFilterName):
            raise UsageError(f"asr.filter must be {' or '.join(AsrFilterName)}, not {self.filter!r}.")

    def filter_name(self, default: AsrFilterName) -> AsrFilterName:
        if self.filter:
            return AsrFilterName(self.filter)
        names = ("model", "max_insertion_rate", "max_deletion_rate")
        is_changed = any(getattr(self, name) != getattr(AsrSettings, name) for name in names)
        return AsrFilterName.PAPER if is_changed else default
