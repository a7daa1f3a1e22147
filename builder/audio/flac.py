"""Clips as FLAC bytes, which is how every output holds them."""

import io

import soundfile

from childes_aligned.builder.audio.arrays import Floats, Samples
from childes_aligned.metadata.interrupts import interrupts_deferred
from childes_aligned.metadata.records import SAMPLE_RATE


def encode(samples: Samples, rate: int = SAMPLE_RATE, container: str = "FLAC") -> bytes:
    buffer = io.BytesIO()
    # The fastest level: the default takes twice as long, for files a few percent smaller.
    level = 0.0 if container == "FLAC" else None
    with interrupts_deferred():
        soundfile.write(buffer, samples, rate, "PCM_16", format=container, compression_level=level)
    return buffer.getvalue()


def decode(data: bytes) -> tuple[Floats, int]:
    with interrupts_deferred():
        samples, rate = soundfile.read(io.BytesIO(data), dtype="float32")
    return samples, rate
