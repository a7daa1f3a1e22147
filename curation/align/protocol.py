"""What an aligner is given, and what it decides. Adding one is a module here and a row in `registry.ALIGNERS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import LeftOut, Span, Timing, Transcript, Word

SecondOpinion = Callable[[Sequence[Span]], Sequence[Word]]  # what a further model hears in these stretches


@dataclass(frozen=True)
class AlignerInput:
    """All that is known of one recording."""

    transcript: Transcript
    recording: Recording
    selected: Sequence[str]  # the speakers whose lines will become clips; the others' lines are timed too
    spelling: Spelling
    streams: Mapping[str, Sequence[Word]]  # each recogniser's timed words, in that spelling
    frames: Callable[[], Frames]  # what the signal itself says
    tokens: Callable[[], TopTokens | None] = lambda: None  # the emissions of the first recogniser that has word pieces
    activity: Callable[[], Activity | None] = lambda: None  # the segmenter's, if it ran with a recogniser
    second_opinion: SecondOpinion | None = None


class Decision(NamedTuple):
    timings: Sequence[Timing]  # one for each line of the transcript
    other_speech: Sequence[Span] = ()  # talk that is not in the transcript
    remarks: Sequence[LeftOut] = ()


class Aligner(Protocol):
    def __call__(self, inputs: AlignerInput, settings: Settings) -> Decision: ...
