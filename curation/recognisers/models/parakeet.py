"""Parakeet-TDT, which times its own tokens."""

from collections.abc import Sequence

from transformers import AutoModelForTDT, AutoProcessor

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine, weights
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser
from childes_aligned.metadata.languages import Language
from childes_aligned.metadata.records import SAMPLE_RATE


class Parakeet(Recogniser):
    window_ms = 20_000

    def __init__(self, source: str, language: Language) -> None:
        self.batch_size = machine.batch_size(4)
        self._processor = AutoProcessor.from_pretrained(source)
        self._model = weights.pretrained(AutoModelForTDT, source)

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        inputs = self._processor(list(audio), sampling_rate=SAMPLE_RATE).to(self._model.device, dtype=self._model.dtype)
        output = self._model.generate(**inputs, max_new_tokens=inputs["input_features"].shape[1])
        _, rows = self._processor.decode(
            output.sequences.cpu(), durations=output.durations.cpu(), skip_special_tokens=True
        )
        results = []
        for tokens in rows:
            words: list[Guess] = []
            for token in tokens:
                if token["token"].startswith(" ") or not words:
                    words.append(Guess(token["token"].strip(), token["start"], token["end"]))
                else:
                    words[-1] = Guess(words[-1].text + token["token"], words[-1].start_s, token["end"])
            results.append(words)
        return results
