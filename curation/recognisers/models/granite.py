"""granite-speech, the paper's judge from outside the ensemble."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, token_limit, untimed
from childes_aligned.metadata.languages import Language

_REQUEST = "<|audio|>can you transcribe the speech into a written format?"


class Granite(Recogniser):
    window_ms = 30_000

    def __init__(self, source: str, language: Language) -> None:
        self.batch_size = machine.batch_size(1)
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.pretrained(AutoModelForSpeechSeq2Seq, source)
        chat = [{"role": "user", "content": _REQUEST}]
        self._prompt = self._processor.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        pieces = [torch.from_numpy(piece) for piece in audio]
        inputs = self._processor([self._prompt] * len(pieces), pieces, return_tensors="pt", padding_side="left")
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        tokens = self._model.generate(**inputs, max_new_tokens=token_limit(audio), do_sample=False)
        new = tokens[:, inputs["input_ids"].shape[1] :]
        return untimed(self._processor.tokenizer.batch_decode(new, skip_special_tokens=True))
