"""Canary. Its transformers form gives no times, so its words are aligned by CTC afterwards."""

from collections.abc import Sequence

from transformers import AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, token_limit, untimed
from childes_aligned.metadata.languages import Language


class Canary(Recogniser):
    window_ms = 20_000

    def __init__(self, source: str, language: Language) -> None:
        self._language = language
        self.batch_size = machine.batch_size(8)
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.with_decoder(source)

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        inputs = self._processor.apply_transcription_request(
            audio=list(audio), source_language=self._language.short_code
        )
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        tokens = self._model.generate(**inputs, max_new_tokens=token_limit(audio))
        return untimed(self._processor.batch_decode(tokens, skip_special_tokens=True))
