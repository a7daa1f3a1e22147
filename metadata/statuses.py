"""The words for the state of a line and of a media file. They are stored and printed as their values."""

from enum import StrEnum


class LineStatus(StrEnum):
    """Where a line's times come from."""

    ORIGINAL = "original"  # the transcript's own bullet, unchecked
    VERIFIED = "verified"  # an aligner's times, which agree with the bullet
    RECOVERED = "recovered"  # an aligner's times, where the bullet is absent or disagrees
    REVIEWED = "reviewed"  # a listener's times
    UNRESOLVED = "unresolved"  # the line has no times


class MediaStatus(StrEnum):
    """What is known of a recording's media file."""

    FOUND = "found"  # a file has the right name, and has not been checked yet
    OK = "ok"
    UNVERIFIED = "unverified"  # it is long enough, but the release has no fingerprint to compare it with
    MISSING = "missing"
    AMBIGUOUS = "ambiguous"
    HTML_STUB = "html stub"
    TRUNCATED = "truncated"
    DAMAGED = "damaged"
    NO_AUDIO = "no audio"
    ANOTHER_EDIT = "another edit"
    BLANK = "blank"  # one clip is digital silence, in a file that may be sound
    DEFECT = "defect"  # this package raised an unexpected exception
    FAILED = "failed"  # the work ended for another reason, such as a dead worker process

    @property
    def is_usable(self) -> bool:
        return self in (MediaStatus.FOUND, MediaStatus.OK, MediaStatus.UNVERIFIED)
