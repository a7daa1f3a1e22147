"""Windows that hold only the speech of a recording, so that an encoder spends nothing on silence and noise."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.levelling import levelled
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.protocol import Recogniser
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import Span

_LIKELY_SPEECH = 0.2
_SEGMENTER_WEIGHT = 0.35  # low, because the segmenter goes on through short pauses
_MARGIN_FRAMES = 7  # kept on each side of speech
_SHORTEST_SHARE = 0.3  # of the longest window: a shorter one gives the encoder little context


def speech_windows(speech: Floats, longest_ms: int, step_ms: int) -> list[list[Span]]:
    """The stretches to join for each window. Each lasts a whole number of the encoder's steps.

    Windows are split at the longest pauses, not at fixed times, so that they are the same after any lead-in.
    """
    step = step_ms // FRAME_MS
    kept = ndimage.maximum_filter1d(speech > _LIKELY_SPEECH, 2 * _MARGIN_FRAMES + 1)
    kept = ndimage.binary_closing(kept, np.ones(step + 1)) | kept
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(kept)[0])]
    if not runs:
        return []
    starts = np.concatenate([np.arange(run.start, run.stop, step) for run in runs])
    # Cutting before a step is best after a long gap, and failing that, where speech is least likely.
    merit = np.diff(starts, prepend=0) - ndimage.uniform_filter1d(speech, 2 * step + 1)[starts]
    longest = longest_ms // step_ms
    shortest = int(_SHORTEST_SHARE * longest)
    windows = []
    pending = [(0, len(starts))]
    while pending:
        low, high = pending.pop()
        if high - low > longest:
            cut = low + shortest + int(np.argmax(merit[low + shortest : high - shortest]))
            pending += [(cut, high), (low, cut)]
            continue
        own = starts[low:high] * FRAME_MS
        stretches = np.split(own, np.flatnonzero(np.diff(own) > step_ms) + 1)
        windows.append([Span(int(steps[0]), int(steps[-1]) + step_ms) for steps in stretches])
    return windows


def speech_tokens(
    model: Recogniser, read: Callable[[Span], Floats], speech: Floats, activity: Activity | None = None
) -> TopTokens:
    """The model's emissions for the speech of a whole recording, on the recording's clock."""
    if activity:  # the frame network misses some voices altogether
        speech = np.maximum(speech, _SEGMENTER_WEIGHT * activity.speech)
    frame_ms = model.token_frame_ms
    parts = []
    # A recording without speech still has emissions, of its first moment.
    for window in speech_windows(speech, model.window_ms, frame_ms) or [[Span(0, frame_ms)]]:
        emissions = model.top_tokens(levelled([read(span) for span in window]))
        starts_ms = np.concatenate([np.arange(*span, frame_ms, dtype=np.int32) for span in window])
        parts.append(replace(emissions, starts_ms=starts_ms))
    return TopTokens.joined(parts)
