"""Piper's public-domain voices, made younger by playing them faster."""

import functools

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

RATE = 16_000
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}


@functools.cache
def _voice(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICES[name] + suffix) for suffix in ("", ".json"))
    return PiperVoice.load(model, config)


def say(text: str, voice: str, pitch: float = 1.0, slowness: float = 1.0) -> np.ndarray:
    """The text at 16 kHz, trimmed of silence. `pitch` raises the formants too, as a smaller throat does."""
    chunks = list(_voice(voice).synthesize(text, SynthesisConfig(length_scale=pitch * slowness)))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return trim(soxr.resample(audio, chunks[0].sample_rate * pitch, RATE))


def trim(audio: np.ndarray, below_peak_db: float = 30) -> np.ndarray:
    frames = audio[: len(audio) // 160 * 160].reshape(-1, 160)
    level = 10 * np.log10(np.square(frames).mean(axis=1) + 1e-12)
    loud = np.flatnonzero(level > level.max() - below_peak_db)
    return audio[loud[0] * 160 : (loud[-1] + 1) * 160]
