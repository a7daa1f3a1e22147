"""Parakeet and Canary through NeMo, with their own word times."""

from collections.abc import Sequence
from pathlib import Path

from nemo.collections.asr.models import ASRModel, EncDecMultiTaskModel

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, untimed
from childes_aligned.metadata.languages import Language


class Nemo(Recogniser):
    window_ms = 20_000

    def __init__(self, source: str, language: Language) -> None:
        self.batch_size = machine.batch_size(4)
        fetch = ASRModel.restore_from if Path(source).is_file() else ASRModel.from_pretrained
        self._model = fetch(source, map_location=machine.device()).eval()
        self._prompt = (
            {"source_lang": language.short_code, "target_lang": language.short_code}
            if isinstance(self._model, EncDecMultiTaskModel)
            else {}
        )

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        found = self._model.transcribe(
            list(audio), batch_size=len(audio), timestamps=timed, verbose=False, **self._prompt
        )
        if not timed:
            return untimed([hypothesis.text for hypothesis in found])
        return [[Guess(w["word"], w["start"], w["end"]) for w in hypothesis.timestamp["word"]] for hypothesis in found]
