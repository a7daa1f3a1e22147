"""Whisper. Its words are aligned by CTC afterwards, as WhisperX does."""

from collections.abc import Sequence

from transformers import AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, token_limit, untimed
from childes_aligned.metadata.languages import Language
from childes_aligned.metadata.records import SAMPLE_RATE


class Whisper(Recogniser):
    window_ms = 30_000

    def __init__(self, source: str, language: Language) -> None:
        self.batch_size = machine.batch_size(8)
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.with_decoder(source)
        config = self._model.generation_config
        self._prompt = (
            {"language": language.short_code, "task": "transcribe"} if getattr(config, "is_multilingual", False) else {}
        )

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        inputs = self._processor(
            list(audio), sampling_rate=SAMPLE_RATE, return_tensors="pt", return_attention_mask=True
        )
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        with weights.quiet():
            tokens = self._model.generate(**inputs, **self._prompt, max_length=min(token_limit(audio), 440))
        return untimed(
            self._processor.batch_decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
