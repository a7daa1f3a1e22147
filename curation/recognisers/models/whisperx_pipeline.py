"""WhisperX: faster-whisper behind its voice detector, then its own wav2vec2 alignment."""

from collections.abc import Sequence

import whisperx

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.models import machine
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser, untimed
from childes_aligned.curation.recognisers.registry import BUILT_IN
from childes_aligned.metadata.languages import ENGLISH, Language


class WhisperX(Recogniser):
    window_ms = 240_000  # it finds and batches the speech inside a window itself
    batch_size = 1

    def __init__(self, source: str, language: Language) -> None:
        self._language = language
        self._device = "cuda" if machine.device().type == "cuda" else "cpu"  # CTranslate2 has no Apple back end
        precision = "float16" if self._device == "cuda" else "int8"
        self._model = whisperx.load_model(
            source, self._device, compute_type=precision, language=self._language.short_code
        )
        aligner = BUILT_IN["wav2vec2"].source if language == ENGLISH else None  # None: its own choice
        self._aligner = whisperx.load_align_model(language.short_code, self._device, model_name=aligner)

    @machine.inference()
    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        results = []
        for piece in audio:
            segments = self._model.transcribe(
                piece, batch_size=machine.batch_size(4), language=self._language.short_code
            )["segments"]
            if timed:
                words = whisperx.align(segments, *self._aligner, piece, self._device)["word_segments"]
                results.append([Guess(word["word"], word.get("start"), word.get("end")) for word in words])
            else:
                results += untimed([" ".join(segment["text"] for segment in segments)])
        return results
