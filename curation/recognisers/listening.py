"""Running recognisers over one recording."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames, measure
from childes_aligned.curation.recognisers.acoustics.segmenter import segment
from childes_aligned.curation.recognisers.ctc import best_words, force_align
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.emissions import Emissions
from childes_aligned.curation.recognisers.protocol import Guess
from childes_aligned.curation.recognisers.registry import Model, load
from childes_aligned.curation.recognisers.repair import placed, within, without_loops
from childes_aligned.curation.recognisers.speech_windows import speech_tokens
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore, stored_emissions
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.curation.recognisers.windows import Window, windows
from childes_aligned.metadata.errors import ModelError
from childes_aligned.metadata.records import SAMPLES_PER_MS, Span, Word
from childes_aligned.metadata.storage.digests import digest, file_digest

ALIGNER = Model.named("wav2vec2")  # it times the words of the recognisers that give no times
_BATCHES_SORTED_TOGETHER = 4
_CLIPS_AT_ONCE = 64
_SHORTEST_SAMPLES = 4000  # a shorter clip is padded with silence


class Listener:
    """A recording's word streams, from the store if they are there."""

    def __init__(self, recording_id: str, path: Path, store: StreamStore, segmented: bool = False) -> None:
        """With `segmented`, the segmenter's output is stored with the stream of any recogniser that has to run."""
        self.recording_id = recording_id
        self.path = path
        self.store = store
        self._segmented = segmented

    @cached_property
    def audio_key(self) -> str:
        return file_digest(self.path)

    @cached_property
    def frames(self) -> Frames:
        """The frame network's output, which the default recogniser and the joint aligner share."""
        with Recording(self.path) as recording:
            return measure(recording.read, recording.duration_ms)

    @cached_property
    def _activity(self) -> Activity | None:
        with Recording(self.path) as recording:
            return segment(recording.read, recording.duration_ms)

    def stream_path(self, model: Model) -> Path:
        if found := self.store.find(model, self.recording_id, lambda: self.audio_key):
            return found
        if model.source is None:
            raise ModelError(
                f"There is no stream {model.name}/{self.recording_id}.ctm of this audio, nor a model to make it."
            )
        return self._make(model)

    def stream(self, model: Model, duration_ms: int) -> list[Word]:
        return within(read_ctm(self.stream_path(model)), Span(0, duration_ms))

    def second_opinion(self, model: Model, spans: Sequence[Span]) -> list[Word]:
        """What a model hears in these stretches, each on its own."""
        partial = replace(model, name=f".second-opinion/{model.name}")
        key = digest(self.audio_key, spans)
        if not (path := self.store.find(partial, self.recording_id, lambda: key)):
            with Recording(self.path) as recording:
                words = self._hear(model, (Window(span.start_ms, recording.read(span)) for span in spans))
            path = self.store.put(partial, self.recording_id, key, words, None, load(model).precision)
        return read_ctm(path)

    def _make(self, model: Model) -> Path:
        recogniser = load(model)
        emissions: Emissions | TopTokens | None = None
        with _failure_of(model):
            activity = self._activity if self._segmented or recogniser.token_frame_ms else None
        words = []
        with Recording(self.path) as recording:
            pieces = windows(recording, recogniser.window_ms)
            if recogniser.token_frame_ms and recording.duration_ms >= recogniser.token_frame_ms:
                with _failure_of(model):
                    emissions = speech_tokens(recogniser, recording.read, self.frames.speech, activity)
                words = within(emissions.words(), Span(0, recording.duration_ms))
            elif recogniser.emission_format is None:
                words = self._hear(model, pieces)
            else:
                emissions = Emissions.of_silence(recogniser.emission_format, recording.duration_ms)
                for window in pieces:
                    own = recogniser.emit(window.samples)
                    emissions.fill(window.span, own)
                    words += placed(best_words(own), window)
        return self.store.put(
            model, self.recording_id, self.audio_key, words, emissions, recogniser.precision, activity
        )

    def _hear(self, model: Model, pieces: Iterator[Window]) -> list[Word]:
        recogniser = load(model)
        words = []
        while batch := list(islice(pieces, _BATCHES_SORTED_TOGETHER * recogniser.batch_size)):
            for window, guesses in zip(batch, recognise(model, [w.samples for w in batch], timed=True), strict=True):
                guesses = without_loops(guesses)
                if guesses and all(guess.start_s is None for guess in guesses):
                    guesses = force_align(
                        guesses, self._aligner_emissions.during(window.span), Spelling(model.language)
                    )
                words += placed(guesses, window)
        return words

    @cached_property
    def _aligner_emissions(self) -> Emissions:
        """They are made once, for all the recognisers that need them."""
        emissions = stored_emissions(self.stream_path(ALIGNER))
        if emissions is None:  # that stream came from elsewhere, so ours is made under another name
            emissions = stored_emissions(self.stream_path(replace(ALIGNER, name=".aligner")))
        assert emissions is not None
        return emissions


def recognise(model: Model, audio: Sequence[Floats], timed: bool = False) -> list[list[Guess]]:
    """Audio of like length is batched together, so that little is padding."""
    recogniser = load(model)
    results: list[list[Guess]] = [[] for _ in audio]
    order = sorted(range(len(audio)), key=lambda n: -len(audio[n]))
    for first in range(0, len(order), recogniser.batch_size):
        batch = order[first : first + recogniser.batch_size]
        with _failure_of(model):
            found = recogniser.recognise([audio[n] for n in batch], timed)
        for n, guesses in zip(batch, found, strict=True):
            results[n] = guesses
    return results


@contextmanager
def _failure_of(model: Model) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        raise ModelError(f"The model {model.source} failed: {error}") from error


def clip_texts(model: Model, clips: Iterable[Floats]) -> Iterator[str]:
    """What a model hears in each clip. One longer than the model takes is heard in equal pieces."""
    longest = load(model).window_ms * SAMPLES_PER_MS
    remaining = iter(clips)
    while chunk := list(islice(remaining, _CLIPS_AT_ONCE)):
        padded = (np.pad(clip, (0, max(0, _SHORTEST_SAMPLES - len(clip)))) for clip in chunk)
        pieces = [np.array_split(clip, math.ceil(len(clip) / longest)) for clip in padded]
        heard = iter(recognise(model, [piece for own in pieces for piece in own]))
        for own in pieces:
            yield " ".join(guess.text for _ in own for guess in next(heard))
