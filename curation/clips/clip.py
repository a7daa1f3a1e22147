"""A clip of one recording, before it is a row of a release."""

from typing import NamedTuple

from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Span


class Clip(NamedTuple):
    config: str
    span: Span
    speech: Span  # without the padding
    text: str
    speaker: str
    utterance_indices: tuple[int, ...]
    confidence: float | None = None
    overlap: bool | None = None
    language: str | None = None

    def left_out(self, recording_id: str, reason: Reason, detail: str = "") -> list[LeftOut]:
        """A row for each utterance. The first carries the clip's duration."""
        return [
            LeftOut(
                recording_id,
                reason,
                detail,
                config=self.config,
                utterance_index=index,
                duration_ms=self.span.duration_ms if position == 0 else 0,
            )
            for position, index in enumerate(self.utterance_indices)
        ]
