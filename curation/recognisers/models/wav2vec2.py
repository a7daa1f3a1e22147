"""wav2vec2 with a CTC head over letters: a recogniser, and the aligner for those that give no times."""

import string
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForCTC, AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.emissions import BLANK, FRAME_SAMPLES, SYMBOLS, Letters, best_words, quantised
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess
from childes_aligned.metadata.errors import ModelError
from childes_aligned.metadata.records import SAMPLE_RATE


class Wav2Vec2:
    window_ms = 15_000
    batch_size = 1  # its normalisation spans the whole input, so padding would change the result

    def __init__(self, source: str) -> None:
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.pretrained(AutoModelForCTC, source)
        tokenizer = self._processor.tokenizer
        vocabulary = {token.lower(): number for token, number in tokenizer.get_vocab().items()}
        if not set(string.ascii_lowercase) <= set(vocabulary):
            raise ModelError(f"{source} does not spell English letters.")
        vocabulary[" "] = tokenizer.word_delimiter_token_id
        # Every output that is not one of our symbols counts as the blank.
        self._fold = torch.zeros(self._model.config.vocab_size, len(SYMBOLS))
        columns = {vocabulary[symbol]: n for n, symbol in enumerate(SYMBOLS) if symbol in vocabulary}
        for row in range(len(self._fold)):
            self._fold[row, columns.get(row, BLANK)] = 1

    @machine.inference()
    def letters(self, audio: Floats) -> Letters:
        """A row for each 20 ms of the audio."""
        frames = -(-len(audio) // FRAME_SAMPLES)
        padded = np.pad(audio, (40, frames * FRAME_SAMPLES + 40 - len(audio)))  # centres each 25 ms window
        inputs = self._processor(padded, sampling_rate=SAMPLE_RATE, return_tensors="pt")["input_values"]
        logits = self._model(inputs.to(self._model.device, self._model.dtype)).logits[0]
        return quantised((logits.float().softmax(-1).cpu() @ self._fold).numpy())

    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        return [best_words(self.letters(piece)) for piece in audio]


load = Wav2Vec2
