"""How lines are merged and padded, and how the `asr` clips are filtered."""

import math
from dataclasses import dataclass

from childes_aligned.metadata.ranges import Range, check_settings
from childes_aligned.metadata.records import MAX_RECORDING_MS


@dataclass(frozen=True)
class ClipSettings:
    merge_gap_ms: int = 1000
    padding_ms: int = 500
    max_merged_ms: int = 30_000  # what Whisper takes
    stop_at_others: bool = True  # neither padding nor merging takes in another utterance
    silence_dbfs: float = -60.0

    def __post_init__(self) -> None:
        check_settings("clips", self, {"silence_dbfs": Range(-math.inf, 0), "padding_ms": Range(0, 60_000)})


PAPER_CLIPS = ClipSettings(max_merged_ms=MAX_RECORDING_MS, stop_at_others=False)


@dataclass(frozen=True)
class AsrSettings:
    model: str | None = None  # by default, the best that the ensemble already uses
    max_insertion_rate: float = 0.25
    max_deletion_rate: float = 0.25

    def __post_init__(self) -> None:
        check_settings("asr", self, {})
