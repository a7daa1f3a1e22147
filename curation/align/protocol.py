"""What an aligner is given, and what it decides."""

from collections.abc import Sequence
from typing import NamedTuple

from childes_aligned.metadata.records import LeftOut, Span, Timing


class Decision(NamedTuple):
    timings: Sequence[Timing]
    other_speech: Sequence[Span] = ()  # talk that is not in the transcript
    remarks: Sequence[LeftOut] = ()
