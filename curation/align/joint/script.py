"""A transcript as the decoder sees it: lines of words, and what each stream heard of each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.anchors import find_anchors
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.windows import FRAME_MS
from childes_aligned.metadata.records import UNINTELLIGIBLE, Span, Transcript, Word

WILDCARD = UNINTELLIGIBLE
MOST_WORDS = 400  # a longer line is no utterance, and its search would be quadratic
_SLACK_LINES, _SLACK_FRAMES = 2, 300
_GAP_BUDGET, _LEAST_REACH, _MOST_REACH = 750_000, 1500, 15_000  # frames
_MOST_SHIFT_FRAMES = 10


class Line(NamedTuple):
    number: int  # in the transcript
    speaker: str
    words: tuple[str, ...]
    bullet: Span | None
    overlaps: bool  # it, or the line before, is marked as overlapping


class Track(NamedTuple):
    """A stream as the word heard at each frame. Word 0 is none."""

    vocabulary: list[str]
    words: NDArray[np.int32]


def lines_of(transcript: Transcript, spelling: Spelling) -> list[Line]:
    lines: list[Line] = []
    for number, (speaker, _, speech, bullet) in enumerate(transcript.utterances):
        if 0 < len(words := spelling.line(speech)) <= MOST_WORDS:
            is_overlapped = bool(lines) and transcript.utterances[lines[-1].number].speech.overlaps_next
            overlaps = is_overlapped or speech.overlaps_previous or speech.has_interjection
            usable = bullet if bullet and 0 <= bullet.start_ms < bullet.end_ms else None
            lines.append(Line(number, speaker, tuple(words), usable, overlaps))
    return lines


def track_of(stream: Sequence[Word], frames: int) -> Track:
    codes = {"": 0}
    words = np.zeros(frames, np.int32)
    for text, start, end in stream:
        words[round(start / FRAME_MS) : max(round(end / FRAME_MS), round(start / FRAME_MS) + 1)] = codes.setdefault(
            text, len(codes)
        )
    return Track(list(codes), words)


def in_step(track: Track, active: Floats) -> Track:
    """Each model is early or late in its own way, so a track is moved to where it best covers the sound."""
    heard = (track.words > 0).astype(np.float32)
    shifts = sorted(range(-_MOST_SHIFT_FRAMES, _MOST_SHIFT_FRAMES + 1), key=abs)
    return track._replace(words=np.roll(track.words, max(shifts, key=lambda shift: np.roll(heard, shift) @ active)))


def likeness(said: Sequence[str], heard: Sequence[str]) -> Floats:
    """From 0 to 1, for each pair. A word may also be part of a longer one, as when two were heard as one."""
    common = process.cdist(said, heard, scorer=LCSseq.similarity, dtype=np.float32)
    a, b = np.array([len(w) for w in said], np.float32)[:, None], np.array([len(w) for w in heard], np.float32)
    shorter = np.minimum(a, b)
    alike: Floats = np.maximum(2 * common / (a + b), 0.75 * common / np.maximum(shorter, 4))
    return alike


def search_windows(lines: Sequence[Line], streams: Sequence[Sequence[Word]], frames: int) -> NDArray[np.int64]:
    """For each line, the frames between the sure lines around it. Their total length is linear in the recording's."""
    said = [word for line in lines for word in line.words]
    owners = np.repeat(np.arange(len(lines)), [len(line.words) for line in lines])
    chains = [(find_anchors(said, [word.text for word in stream]), stream) for stream in streams]
    chain, stream = max(chains, key=lambda found: len(found[0]))
    anchored, firsts = np.unique(owners[chain[:, 0] + 1], return_index=True)
    times = [stream[position + 1].start_ms // FRAME_MS for position in chain[firsts, 1].tolist()]
    anchored, at = np.array([-1, *anchored, len(lines)]), np.array([0, *times, frames])
    numbers = np.arange(len(lines))
    before = np.maximum(np.searchsorted(anchored, numbers) - _SLACK_LINES, 0)
    after = np.minimum(np.searchsorted(anchored, numbers, "right") + _SLACK_LINES - 1, len(at) - 1)
    expected = np.interp(numbers, anchored, at)
    reach = np.clip(_GAP_BUDGET // (anchored[after] - anchored[before]), _LEAST_REACH, _MOST_REACH)
    reach += 50 * np.array([len(line.words) for line in lines])
    low = np.maximum(at[before] - _SLACK_FRAMES, expected - reach)
    high = np.minimum(at[after] + _SLACK_FRAMES, expected + reach)
    ordered = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return np.asarray(np.clip(np.stack(ordered, axis=1), 0, frames), np.int64)
