"""All that a release keeps of a recording's sound, none of which is speech."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from childes_aligned.builder.audio.clip_prints import take_prints
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.landmarks import take_landmarks
from childes_aligned.metadata.records import Span


class AudioMarks(NamedTuple):
    duration_ms: int
    fingerprint: bytes  # tells whether a file is this recording
    clip_prints: bytes  # tell whether each cut has the right sound
    landmarks: bytes  # find copies of the recording

    @classmethod
    def of(cls, recording: Recording, clips: Collection[Span]) -> "AudioMarks":
        return cls(
            duration_ms=recording.duration_ms,
            fingerprint=fingerprint.take(recording, min((clip.start_ms for clip in clips), default=None)),
            clip_prints=take_prints(partial(recording.read, exact=False), clips),
            landmarks=take_landmarks(recording),
        )
