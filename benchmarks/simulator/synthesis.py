"""Piper's public-domain voices, speaking words or phonemes."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig

from benchmarks.simulator.takes import RATE, trimmed

VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}


@functools.cache
def _voice(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICES[name] + suffix) for suffix in ("", ".json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]),
        config=PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))),
    )


def phonemes(text: str, voice: str) -> list[str]:
    """The pronunciation of each word."""
    return " ".join("".join(sentence) for sentence in _voice(voice).phonemize(text)).split()


def speak(words: Sequence[str], ending: str, voice: str, slowness: float = 1.0) -> np.ndarray:
    """Pronunciations as sound at 16 kHz, trimmed of silence. The ending is a punctuation mark, which sets the tune."""
    piper = _voice(voice)
    known = [sound for sound in " ".join(words) + ending if sound in piper.config.phoneme_id_map]
    audio = piper.phoneme_ids_to_audio(piper.phonemes_to_ids(known), SynthesisConfig(length_scale=slowness))
    return trimmed(soxr.resample(audio, piper.config.sample_rate, RATE))


def say(text: str, voice: str, pitch: float = 1.0, slowness: float = 1.0) -> np.ndarray:
    """The text at 16 kHz, trimmed of silence. `pitch` raises the formants too, as a shorter vocal tract does."""
    audio = speak(phonemes(text, voice), "", voice, pitch * slowness)
    return soxr.resample(audio, RATE * pitch, RATE)
