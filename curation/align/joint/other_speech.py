"""Speech that is in no timed line. A clip's padding stops at it, and no lines are merged across it."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from childes_aligned.curation.align.joint.cues import NEAR, SECOND, unit
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.placing import Place
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import Span

_LEAST_FRAMES = 6
_TOUCHING_FRAMES = 3
_SAME_VOICE = 0.6  # cosine


def other_speech(places: Sequence[Place | None], kept: Sequence[Place | None], evidence: Evidence) -> list[Span]:
    claimed = np.zeros(evidence.length, bool)
    for place in filter(None, kept):
        claimed[place.start : place.end] = True
    unclaimed = (evidence.frames.speech > 0.5) & ~claimed
    spans = []
    for (run,) in ndimage.find_objects(ndimage.label(unclaimed)[0]):
        follows = claimed[max(0, run.start - _TOUCHING_FRAMES) : run.start].any()
        precedes = claimed[run.stop : run.stop + _TOUCHING_FRAMES].any()
        voices = unit(
            evidence.voices(
                np.array([run.start, run.start - SECOND // 2, run.stop]),
                np.array([run.stop, run.start, run.stop + SECOND // 2]),
            )
        )
        _, like_before, like_after = voices @ voices[0] > _SAME_VOICE
        # What runs on from a line, briefly or in its voice, is more likely a missed edge than other talk.
        is_brief = run.stop - run.start < (NEAR if follows or precedes else _LEAST_FRAMES)
        if not (is_brief or (follows and like_before) or (precedes and like_after)):
            spans.append(Span(run.start * FRAME_MS, run.stop * FRAME_MS))
    # A line that was too doubtful to keep may still lie inside another.
    dropped = [place for place, same in zip(places, kept, strict=True) if place and not same]
    return [*spans, *(place.span for place in dropped if place.is_likely)]
