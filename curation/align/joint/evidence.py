"""All that is known of a recording before its transcript is looked at."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.hearing import Channel, Letters, Tokens, WholeWords
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.totals import Totals
from childes_aligned.curation.align.joint.tracks import Tracks
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import Word

_CLEAR_NATS = 3.0
_FAINT_NATS = 11.0
_HALF_HEARD_NATS = 3.0
_LEAST_EDGE = 0.02  # probability
_LEAST_TRACK_CHANGE = 0.1
_PEAK_FRAMES = 7
_EDGE_SPACING = 6  # frames: a word's edge that is nearer to another edge adds nothing
_WORD_LEAD = 2  # frames by which a word's sound starts before the recogniser says, and ends after
_WORD_LAG = 4
_MOST_SHIFT = 12  # frames
_SHORT_PAUSE = 15
_LONG_PAUSE = 50


class Evidence:
    def __init__(
        self,
        frames: Frames,
        streams: Sequence[Sequence[Word]],
        emissions: TopTokens | None = None,
        activity: Activity | None = None,
    ) -> None:
        self.frames = frames
        self.length = len(frames.speech)
        activity = activity.of_length(self.length) if activity else None
        self.streams = [_in_step(stream, frames.speech) for stream in streams if stream] or [[]]
        self.has_emissions = emissions is not None
        self.has_tracks = activity is not None
        nothing = WholeWords([])
        self.channels: dict[str, Sequence[Channel]] = {
            "words": [WholeWords(stream) for stream in self.streams],
            "letters": [Letters(stream, frames.speech) for stream in self.streams],
            "clear": [Tokens(emissions, _CLEAR_NATS) if emissions else nothing],
            "faint": [Tokens(emissions, _FAINT_NATS) if emissions else nothing],
            "guessed": [Letters(emissions.words(_HALF_HEARD_NATS), frames.speech) if emissions else nothing],
        }
        self.letter_counts = {name: Totals(self._letter_counts(self.channels[name])) for name in ("letters", "guessed")}
        self.heard = self.letter_counts["letters"]
        self.tracks = Tracks(activity or Activity.of_silence(self.length))
        words = [word for stream in self.streams for word in stream]
        word_starts = np.array([word.start_ms // FRAME_MS - _WORD_LEAD for word in words], np.int64)
        word_ends = np.array([word.end_ms // FRAME_MS + _WORD_LAG for word in words], np.int64)
        self.starts = _edges(frames.start, word_starts, self.tracks.rise)
        self.ends = _edges(frames.end, _at_most_to_next(word_ends, word_starts), self.tracks.fall)
        self.start_mass = Totals(frames.start)
        self.end_mass = Totals(frames.end)
        self.speech = Totals(frames.speech)
        self.sure_speech = Totals(frames.speech * activity.speech) if activity else self.speech
        overlap = np.maximum(frames.overlap, activity.overlap) if activity else frames.overlap
        self.overlap = Totals(overlap)
        silent_for = _run_lengths(frames.speech < 0.5)
        self.short_pause = Totals(silent_for > _SHORT_PAUSE)
        self.long_pause = Totals(silent_for > _LONG_PAUSE)
        # What is said of a voice is averaged over the frames in which one person speaks.
        solo = frames.speech * (1 - 0.8 * overlap) + np.float32(1e-3)
        self._solo = Totals(solo)
        self.voice = Totals(frames.voice * solo[:, None])
        self.child = Totals(solo * np.clip(frames.child, -6, 6))
        self.snr = Totals(solo * np.minimum(frames.snr_db, 40))
        self.level = Totals(solo * np.maximum(frames.level_db - np.average(frames.level_db, weights=solo), -40))

    def voiced_mean(self, totals: Totals, starts: Integers, ends: Integers) -> Floats:
        return totals.sum(starts, ends) / (self._solo.sum(starts, ends) + np.float32(1e-3))

    def voices(self, starts: Integers, ends: Integers) -> Floats:
        """The mean embedding of each span. It is shorter than 1 where voices are mixed or there is little speech."""
        return self.voice.sum(starts, ends) / (self._solo.sum(starts, ends)[:, None] + np.float32(1))

    def _letter_counts(self, channels: Sequence[Channel]) -> Floats:
        counts = np.zeros(self.length, np.float32)
        for channel in channels:
            np.add.at(counts, np.clip(channel.events.times, 0, self.length - 1), 1 / len(channels))
        return counts


def _in_step(stream: Sequence[Word], speech: Floats) -> list[Word]:
    """Each recogniser is early or late in its own way, so a stream is moved to where it best covers the speech."""
    totals = Totals(speech)
    starts = np.array([word.start_ms // FRAME_MS for word in stream])
    ends = np.array([word.end_ms // FRAME_MS for word in stream])
    covered = {
        shift: totals.sum(starts + shift, ends + shift).sum() * (1 - 0.002 * abs(shift))
        for shift in range(-_MOST_SHIFT, _MOST_SHIFT + 1)
    }
    shift_ms = FRAME_MS * max(sorted(covered, key=abs), key=covered.__getitem__)
    return [
        Word(text, max(0, start + shift_ms), max(0, end + shift_ms)) for text, start, end in sorted(stream, key=_start)
    ]


def _start(word: Word) -> int:
    return word.start_ms


def _at_most_to_next(ends: Integers, starts: Integers) -> Integers:
    following = np.append(starts[1:], 0)
    return np.where(following > starts, np.minimum(ends, following), ends)


def _edges(probability: Floats, word_edges: Integers, track_change: Floats) -> Integers:
    """The peaks of the frame network's output. Where it has none, the edges of heard words and of tracks."""
    is_edge = _peaks(probability, _LEAST_EDGE)
    last = len(probability) - 1
    track_edges = np.flatnonzero(_peaks(track_change, _LEAST_TRACK_CHANGE))
    for frame in [*np.clip(word_edges, 0, last).tolist(), *track_edges.tolist(), 0, last]:
        if not is_edge[max(0, frame - _EDGE_SPACING + 1) : frame + _EDGE_SPACING].any():
            is_edge[frame] = True
    return np.flatnonzero(is_edge)


def _peaks(values: Floats, least: float) -> NDArray[np.bool_]:
    is_peak: NDArray[np.bool_] = (values > least) & (values == ndimage.maximum_filter1d(values, _PEAK_FRAMES))
    is_peak[1:] &= values[1:] != values[:-1]
    return is_peak


def _run_lengths(mask: NDArray[np.bool_]) -> Integers:
    """For how many frames the mask has been true."""
    frames = np.arange(len(mask))
    lengths: Integers = frames - np.maximum.accumulate(np.where(mask, -1, frames))
    return lengths
