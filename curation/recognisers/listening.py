"""Running recognisers over one recording."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.emissions import FRAME_MS, Letters, best_words, force_align, silence
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser
from childes_aligned.curation.recognisers.registry import Model, load
from childes_aligned.curation.recognisers.repair import placed, within, without_loops
from childes_aligned.curation.recognisers.store import StreamStore, stored_letters
from childes_aligned.curation.recognisers.windows import Window, windows
from childes_aligned.metadata.errors import ModelError
from childes_aligned.metadata.records import Span, Word
from childes_aligned.metadata.storage.digests import digest, file_digest

ALIGNER = Model.named("wav2vec2")


class Listener:
    """A recording's word streams, from the store if they are there."""

    def __init__(self, recording_id: str, path: Path, store: StreamStore) -> None:
        self.recording_id, self.path, self.store = recording_id, path, store

    @cached_property
    def audio_key(self) -> str:
        return file_digest(self.path)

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
        partial, key = Model(f".second-opinion/{model.name}", model.source), digest(self.audio_key, spans)
        if not (path := self.store.find(partial, self.recording_id, lambda: key)):
            with Recording(self.path) as recording:
                words = self._hear(model, (Window(span.start_ms, recording.read(span)) for span in spans))
            path = self.store.put(partial, self.recording_id, key, words, None)
        return read_ctm(path)

    def _make(self, model: Model) -> Path:
        recogniser, letters, words = load(model), None, []
        with Recording(self.path) as recording:
            pieces = windows(recording, recogniser.window_ms)
            if spell := getattr(recogniser, "letters", None):
                letters = silence(recording.duration_ms // FRAME_MS)
                for window in pieces:
                    letters[_frames(window)] = own = spell(window.samples)
                    words += placed(best_words(own), window)
            else:
                words = self._hear(model, pieces)
        return self.store.put(model, self.recording_id, self.audio_key, words, letters)

    def _hear(self, model: Model, pieces: Iterator[Window]) -> list[Word]:
        recogniser = load(model)
        words = []
        while batch := list(islice(pieces, 4 * recogniser.batch_size)):
            for window, guesses in zip(batch, recognise(model, [w.samples for w in batch], timed=True), strict=True):
                guesses = without_loops(guesses)
                if guesses and all(guess.start_s is None for guess in guesses):
                    guesses = force_align(guesses, self._letters[_frames(window)])
                words += placed(guesses, window)
        return words

    @cached_property
    def _letters(self) -> Letters:
        """The aligner's posteriors, made once for all the recognisers that need them."""
        letters = stored_letters(self.stream_path(ALIGNER))
        if letters is None:  # a stream from elsewhere: make ours under another name
            letters = stored_letters(self.stream_path(Model(".aligner", ALIGNER.source, ALIGNER.family)))
        assert letters is not None
        return letters


def recognise(model: Model, audio: Sequence[Floats], timed: bool = False) -> list[list[Guess]]:
    """Audio of like length is batched together, so that little is padding."""
    recogniser = load(model)
    results: list[list[Guess]] = [[] for _ in audio]
    for batch in _batches(sorted(range(len(audio)), key=lambda n: -len(audio[n])), recogniser):
        try:
            found = recogniser.recognise([audio[n] for n in batch], timed)
        except (RuntimeError, ValueError, OSError) as error:
            raise ModelError(f"The model {model.source} failed: {error}") from error
        for n, guesses in zip(batch, found, strict=True):
            results[n] = guesses
    return results


def clip_texts(model: Model, clips: Iterable[Floats]) -> Iterator[str]:
    """What a model hears in each clip. One longer than the model takes is heard in equal pieces."""
    longest, remaining = load(model).window_ms * 16, iter(clips)
    while chunk := list(islice(remaining, 64)):
        pieces = [
            np.array_split(np.pad(clip, (0, max(0, 4000 - len(clip)))), -(-len(clip) // longest)) for clip in chunk
        ]
        heard = iter(recognise(model, [piece for own in pieces for piece in own]))
        for own in pieces:
            yield " ".join(guess.text for _ in own for guess in next(heard))


def _batches(order: Sequence[int], recogniser: Recogniser) -> Iterator[Sequence[int]]:
    return (order[first : first + recogniser.batch_size] for first in range(0, len(order), recogniser.batch_size))


def _frames(window: Window) -> slice:
    return slice(window.span.start_ms // FRAME_MS, window.span.end_ms // FRAME_MS)
