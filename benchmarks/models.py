"""Each recogniser against its model card's usage: python -m benchmarks.models READERS [MODEL ...]

READERS holds `transcripts` and `media` with complete transcripts. Every eighteenth recording is used. Both sides get
one thread and the same decoded audio, and loading is not timed. Ours includes timing the words; the cards' does not.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.recognisers.listening import ALIGNER, Listener
from childes_aligned.curation.recognisers.registry import Model, load
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.recognisers.windows import windows
from childes_aligned.curation.recognisers.word_errors import count_errors
from childes_aligned.curation.release.tasks import plan_tasks
from childes_aligned.metadata.transcripts.selection import Selection


def stock(name: str):
    """The cards show a short clip at a time, in float32. They are given our windows, since they have no others."""
    source = Model.named(name).source
    if name == "whisper":
        pipe = transformers.pipeline("automatic-speech-recognition", model=source)
        return lambda audio: pipe(audio, generate_kwargs={"language": "en"})["text"]
    processor = transformers.AutoProcessor.from_pretrained(source)
    loader = {"parakeet": "AutoModelForTDT", "canary": "AutoModelForSpeechSeq2Seq", "wav2vec2": "AutoModelForCTC"}[name]
    model = getattr(transformers, loader).from_pretrained(source)

    def hear(audio: np.ndarray) -> str:
        if name == "wav2vec2":
            tokens = model(processor(audio, sampling_rate=16_000, return_tensors="pt").input_values).logits.argmax(-1)
        elif name == "parakeet":
            tokens = model.generate(**processor([audio], sampling_rate=16_000)).sequences
        else:
            tokens = model.generate(
                **processor.apply_transcription_request(audio=audio, source_language="en"), max_new_tokens=128
            )
        return processor.batch_decode(tokens, skip_special_tokens=name != "wav2vec2")[0]

    return torch.no_grad()(hear)


def main(readers: Path, names: list[str]) -> None:
    torch.set_num_threads(1)
    tasks = sorted(plan_tasks(readers / "transcripts", readers / "media", Selection(), None).tasks)[::18]
    said = " ".join(Spelling().for_transcript(task.read_transcript()).context for task in tasks)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "joined.wav")
        soundfile.write(path, np.concatenate([b for task in tasks for b in Recording(task.media).blocks()]), 16_000)
        listener, length_ms = Listener("joined", path, StreamStore(Path(scratch))), Recording(path).duration_ms
        print(
            f"{length_ms / 1000:.0f} s, {len(said.split())} words; the aligner's stream is shared, and timed as {ALIGNER.name}"
        )
        for name in names:
            window_ms, hear, figures = load(Model.named(name)).window_ms, stock(name), []
            for run in (
                lambda: [word.text for word in listener.stream(Model.named(name), length_ms)],  # noqa: B023
                lambda: [hear(window.samples) for window in windows(Recording(path), window_ms)],  # noqa: B023
            ):
                start = time.process_time()
                errors = count_errors(said, " ".join(run()))
                figures.append((length_ms / 1000 / (time.process_time() - start), 100 * errors.total / errors.words))
            (ours, our_wer), (theirs, their_wer) = figures
            print(
                f"{name:9} {ours:5.1f}x real time against {theirs:4.1f}x: {ours / theirs:.1f}x; WER {our_wer:.1f} against {their_wer:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["wav2vec2", "parakeet", "canary", "whisper"])
