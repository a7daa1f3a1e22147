"""A clip of one recording, before it is a row of a release."""

from typing import NamedTuple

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

    def left_out(self, recording_id: str, reason: str, detail: str = "") -> list[LeftOut]:
        """A row for each utterance. The first carries the clip's duration."""
        return [
            LeftOut(recording_id, reason, detail, False, self.config, index, 0 if n else self.span.duration_ms)
            for n, index in enumerate(self.utterance_indices)
        ]
