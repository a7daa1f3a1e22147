"""A whole recording through the frame network, a block at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.acoustics import network
from childes_aligned.curation.recognisers.acoustics.network import Output
from childes_aligned.curation.recognisers.acoustics.spectra import CONTEXT_FRAMES, FRAME_MS, spectra
from childes_aligned.metadata.records import Span

_BLOCK_FRAMES = 3000
_MARGIN_FRAMES = CONTEXT_FRAMES + network.REACH_FRAMES  # so that no result depends on where a block ends


class Frames(NamedTuple):
    """One row for each 20 ms. The first four are probabilities."""

    speech: Floats
    start: Floats  # that a phrase starts with this frame
    end: Floats  # that one ended with the frame before
    overlap: Floats  # that two people speak
    child: Floats  # the log odds that the voice is a child's
    level_db: Floats
    snr_db: Floats
    voice: Floats  # unit vectors, which are near each other for the same speaker


def measure(read: Callable[[Span], Floats], duration_ms: int) -> Frames:
    total = duration_ms // FRAME_MS
    blocks = []
    for first in range(0, total, _BLOCK_FRAMES):
        low = max(0, first - _MARGIN_FRAMES)
        high = min(total, first + _BLOCK_FRAMES + _MARGIN_FRAMES)
        block = _measured(read(Span(low * FRAME_MS, high * FRAME_MS)))
        blocks.append([column[first - low :][:_BLOCK_FRAMES] for column in block])
    return Frames(*(np.concatenate(column) for column in zip(*blocks, strict=True)))


def _measured(samples: Floats) -> Frames:
    features, level_db, snr_db = spectra(samples)
    outputs = network.run(features)
    voice = outputs[:, len(Output) :]
    return Frames(
        speech=special.expit(outputs[:, Output.SPEECH]),
        start=special.expit(outputs[:, Output.START]),
        end=special.expit(outputs[:, Output.END]),
        overlap=special.expit(outputs[:, Output.OVERLAP]),
        child=outputs[:, Output.CHILD].copy(),
        level_db=level_db,
        snr_db=snr_db,
        voice=voice / np.linalg.norm(voice, axis=1, keepdims=True),
    )
