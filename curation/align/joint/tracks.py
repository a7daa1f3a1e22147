"""The segmenter's tracks as evidence: whether a span starts and stops as one of the voices does."""

import numpy as np
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.problem import NONE
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.align.joint.totals import Totals
from childes_aligned.curation.recognisers.acoustics.activity import Activity

_NEAR = 12  # frames
_FAR = 40
_LEAD = 3  # frames by which a track starts before its voice does
_LAG = 7  # and by which it stops after
_OUTSIDE_WEIGHT = 0.35  # against a track that goes on outside the span, in choosing the span's own
_LEAST_ACTIVITY = 0.2


class Tracks:
    def __init__(self, activity: Activity) -> None:
        self._tracks = Totals(activity.tracks)
        self._speech = Totals(activity.speech)
        before = ndimage.uniform_filter1d(activity.tracks, _NEAR, axis=0, origin=_NEAR // 2 - 1, mode="constant")
        after = ndimage.uniform_filter1d(activity.tracks, _NEAR, axis=0, origin=-_NEAR // 2, mode="constant")
        # How clearly some voice starts at each frame, and how clearly one has just stopped.
        self.rise: Floats = _shifted(np.maximum(after - before, 0).max(axis=1), _LEAD // 2)
        self.fall: Floats = _shifted(np.maximum(before - after, 0).max(axis=1), -_LAG)
        self._rises = Totals(self.rise / _NEAR)
        self._falls = Totals(self.fall / _NEAR)

    def of_spans(self, starts: Integers, ends: Integers) -> Integers:
        """The track that each span lies on, or NONE."""
        parts = self._parts(starts, ends)
        own = _own_tracks(parts)
        return np.where(parts["inside"][np.arange(len(own)), own] > _LEAST_ACTIVITY, own, NONE)

    def cues(self, starts: Integers, ends: Integers) -> Cues:
        parts = self._parts(starts, ends)
        own = np.arange(len(starts)), _own_tracks(parts)
        cues: Cues = {
            "track_rise": self.rise[starts],
            "track_fall": self.fall[ends],
            "track_rises_inside": np.log1p(np.maximum(self._rises.sum(starts + _NEAR, ends), 0)),
            "track_falls_inside": np.log1p(np.maximum(self._falls.sum(starts, ends - _NEAR), 0)),
            "any_track": self._speech.mean(starts, ends),
        }
        for name, means in parts.items():
            cues[f"track_{name}"] = means[own]
            cues[f"other_tracks_{name}"] = means @ np.ones(means.shape[1], np.float32) - means[own]
        return cues

    def _parts(self, starts: Integers, ends: Integers) -> dict[str, Floats]:
        """The mean activity of each track, in and around each span."""
        spans = {
            "inside": (starts, ends),
            "first": (starts, np.minimum(starts + _NEAR, ends)),
            "last": (np.maximum(ends - _NEAR, starts), ends),
            "before": (starts - _LEAD - _NEAR, starts - _LEAD),
            "after": (ends + _LAG, ends + _LAG + _NEAR),
            "long_before": (starts - _LEAD - _FAR, starts - _LEAD),
            "long_after": (ends + _LAG, ends + _LAG + _FAR),
        }
        return {name: self._tracks.mean(*span) for name, span in spans.items()}


def _own_tracks(parts: dict[str, Floats]) -> Integers:
    own: Integers = np.argmax(parts["inside"] - _OUTSIDE_WEIGHT * (parts["before"] + parts["after"]), axis=1)
    return own


def _shifted(values: Floats, frames: int) -> Floats:
    return np.asarray(ndimage.shift(values, frames, order=0), np.float32)
