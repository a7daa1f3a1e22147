"""Qwen3-ASR, timed by Qwen3-ForcedAligner."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from transformers import AutoProcessor, Qwen3ASRForConditionalGeneration, Qwen3ASRForTokenClassification

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, token_limit, untimed
from childes_aligned.metadata.languages import Language

ALIGNER = "Qwen/Qwen3-ForcedAligner-0.6B-hf"


class Qwen3(Recogniser):
    window_ms = 30_000

    def __init__(self, source: str, language: Language) -> None:
        self._language = language
        self.batch_size = machine.batch_size(4)
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.pretrained(Qwen3ASRForConditionalGeneration, source)

    @cached_property
    def _aligner(self) -> tuple[Any, Any]:
        source = os.environ.get("CHILDES_ALIGNED_QWEN3_ALIGNER", ALIGNER)
        return AutoProcessor.from_pretrained(source), weights.pretrained(Qwen3ASRForTokenClassification, source)

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        inputs = self._processor.apply_transcription_request(audio=list(audio), language=self._language.name)
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        tokens = self._model.generate(**inputs, max_new_tokens=token_limit(audio), do_sample=False)
        texts = self._processor.decode(tokens[:, inputs["input_ids"].shape[1] :], return_format="transcription_only")
        results = untimed(texts)
        if timed and (spoken := [n for n, text in enumerate(texts) if self._processor.split_words_for_alignment(text)]):
            processor, aligner = self._aligner
            inputs, words = processor.prepare_forced_aligner_inputs(
                audio=[audio[n] for n in spoken], transcript=[texts[n] for n in spoken], language=self._language.name
            )
            inputs = inputs.to(aligner.device, dtype=aligner.dtype)
            logits = aligner(**inputs).logits
            rows = processor.decode_forced_alignment(
                logits, inputs["input_ids"], words, aligner.config.timestamp_token_id
            )
            for n, row in zip(spoken, rows, strict=True):
                results[n] = [Guess(word["text"], word["start_time"], word["end_time"]) for word in row]
        return results
