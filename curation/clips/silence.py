"""Telling whether a stretch of a recording has any sound."""

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.metadata.records import Span

_PIECE_MS = 250


def is_silent(recording: Recording, span: Span, dbfs: float) -> bool:
    """Whether no quarter of a second is louder than this. The first one that is read nearly always settles it."""
    pieces = (
        Span(start, min(start + _PIECE_MS, span.end_ms)) for start in range(span.start_ms, span.end_ms, _PIECE_MS)
    )
    return all(recording.read(piece, exact=False).var() < 10 ** (dbfs / 10) for piece in pieces)
