"""wav2vec2 with a CTC head over letters: a recogniser, and the aligner for those that give no times."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForCTC, AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.ctc import best_words
from childes_aligned.curation.recognisers.emissions import BLANK, EmissionFormat, Emissions
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser
from childes_aligned.metadata.errors import ModelError
from childes_aligned.metadata.languages import Language
from childes_aligned.metadata.records import SAMPLE_RATE, SAMPLES_PER_MS

_OVERHANG_SAMPLES = 40  # by which the model's 25 ms window reaches past each end of its 20 ms frame


class Wav2Vec2(Recogniser):
    window_ms = 15_000
    batch_size = 1  # its normalisation spans the whole input, so padding would change the result

    def __init__(self, source: str, language: Language) -> None:
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.pretrained(AutoModelForCTC, source)
        tokenizer = self._processor.tokenizer
        letters = {token.lower(): number for token, number in tokenizer.get_vocab().items() if len(token) == 1}
        letters.pop(tokenizer.word_delimiter_token, None)
        if not letters:
            raise ModelError(f"{source} does not spell its words with letters.")
        outputs = {" ": tokenizer.word_delimiter_token_id, **dict(sorted(letters.items()))}
        self._frame_samples = self._model.config.inputs_to_logits_ratio
        self._format = EmissionFormat(("", *outputs), self._frame_samples // SAMPLES_PER_MS)
        self.emission_format = self._format
        # A matrix from the model's outputs to our tokens. Every output that is no letter or space counts as the blank.
        columns = {output: self._format.numbers[token] for token, output in outputs.items()}
        self._fold = torch.zeros(self._model.config.vocab_size, len(self._format.tokens))
        for output in range(len(self._fold)):
            self._fold[output, columns.get(output, BLANK)] = 1

    @machine.inference()
    def emit(self, audio: Floats) -> Emissions:
        spare = -len(audio) % self._frame_samples
        padded = np.pad(audio, (_OVERHANG_SAMPLES, spare + _OVERHANG_SAMPLES))
        inputs = self._processor(padded, sampling_rate=SAMPLE_RATE, return_tensors="pt")["input_values"]
        logits = self._model(inputs.to(self._model.device, self._model.dtype)).logits[0]
        return Emissions.from_probabilities(self._format, (logits.float().softmax(-1).cpu() @ self._fold).numpy())

    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        return [best_words(self.emit(piece)) for piece in audio]
