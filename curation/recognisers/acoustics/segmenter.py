"""pyannote's segmentation model, which has learnt from real conversation where each voice starts and stops."""

import functools
import os
from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.acoustics.activity import TRACKS, Activity
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS, FRAME_SAMPLES
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.paths import user_path

SOURCE = "onnx-community/pyannote-segmentation-3.0"
SOURCE_VARIABLE = "CHILDES_ALIGNED_SEGMENTER"  # another Hub id, or a folder with a copy of the model
_FILE = "onnx/model.onnx"

_WINDOW_FRAMES = 500  # the model was trained on 10 s at a time
_HOP_FRAMES = 167
_BATCH_WINDOWS = 8
_STEP_SAMPLES = 270  # between the model's own frames
_FIRST_CENTRE_SAMPLES = 495
# The model's classes are nobody, each voice alone, and each pair. The columns are the three tracks, then overlap.
_CLASSES = np.array(
    [[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 0, 1], [1, 0, 1, 1], [0, 1, 1, 1]], np.float32
)
_ORDERS = [[*order, TRACKS] for order in permutations(range(TRACKS))]


def segment(read: Callable[[Span], Floats], duration_ms: int) -> Activity | None:
    """None, with a warning, if the model cannot be had. The aligner can do without it."""
    session = _session(os.environ.get(SOURCE_VARIABLE) or SOURCE)
    if session is None:
        return None
    frames = duration_ms // FRAME_MS
    last = max(0, frames - _WINDOW_FRAMES)
    firsts = [*range(0, last, _HOP_FRAMES), last]
    stitched = Stitcher(last + _WINDOW_FRAMES)
    for number in range(0, len(firsts), _BATCH_WINDOWS):
        batch = firsts[number : number + _BATCH_WINDOWS]
        samples = read(Span(batch[0] * FRAME_MS, min(frames, batch[-1] + _WINDOW_FRAMES) * FRAME_MS))
        windows = np.stack([_window(samples, first - batch[0]) for first in batch])
        (log_probabilities,) = session.run(None, {session.get_inputs()[0].name: windows[:, None]})
        for first, columns in zip(batch, np.exp(log_probabilities) @ _CLASSES, strict=True):
            stitched.add(first, _on_our_frames(columns))
    return Activity.of_columns(stitched.mean()[:frames])


class Stitcher:
    """The mean of overlapping windows. Each numbers its voices in its own way, so it is matched to those before it."""

    def __init__(self, frames: int) -> None:
        self._sums = np.zeros((frames, TRACKS + 1), np.float32)
        self._weights = np.zeros((frames, 1), np.float32)

    def add(self, first: int, columns: Floats) -> None:
        taper = np.hanning(len(columns))[:, None] + 0.02  # the model is surest in the middle of a window
        rows = slice(first, first + len(columns))
        agreement = (taper * self._sums[rows]).T @ columns
        order = max(_ORDERS, key=lambda order: np.trace(agreement[:, order]))
        self._sums[rows] += taper * columns[:, order]
        self._weights[rows] += taper

    def mean(self) -> Floats:
        return self._sums / self._weights


@functools.cache
def _session(source: str) -> Any:
    folder = user_path(source)
    try:
        import onnxruntime

        model = (folder / _FILE).read_bytes() if folder.is_dir() else hf_hub_download(source, _FILE)
    except (ImportError, OSError, ValueError) as error:
        warn(f"The segmenter {source} could not be loaded, so fewer lines of overlapping talk will be timed: {error}")
        return None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _window(samples: Floats, first: int) -> Floats:
    """At one level, whatever the recording's gain, and filled up with silence."""
    own = samples[first * FRAME_SAMPLES : (first + _WINDOW_FRAMES) * FRAME_SAMPLES]
    return np.pad(own / np.float32(own.std() + 1e-9), (0, _WINDOW_FRAMES * FRAME_SAMPLES - len(own)))


def _on_our_frames(columns: Floats) -> Floats:
    theirs = _FIRST_CENTRE_SAMPLES + _STEP_SAMPLES * np.arange(len(columns))
    ours = FRAME_SAMPLES * (np.arange(_WINDOW_FRAMES) + 0.5)
    return np.column_stack([np.interp(ours, theirs, column) for column in columns.T]).astype(np.float32)
