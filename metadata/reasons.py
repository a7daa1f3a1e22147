"""Why something is not in a release. The values are stored in the `reason` column of `left_out.parquet`."""

from enum import StrEnum

from childes_aligned.metadata.statuses import MediaStatus


class Reason(StrEnum):
    # A whole recording
    NOT_ENGLISH = "not English"  # also of one line
    OTHER_LANGUAGE = "not in a chosen language"  # also of one line
    NO_TARGET_CHILD = "no target child"
    NO_CHOSEN_SPEAKER = "none of the chosen speakers"
    UNKNOWN_CHILD = "child unknown"
    NO_BULLETS = "no bullets"
    NO_RECORDING = "no recording"
    UNREADABLE = "unreadable"
    LISTED_TWICE = "listed twice"
    SPLIT_CONFLICT = "split conflict"
    EMPTY_STREAM = "empty stream"
    STREAM_OUT_OF_STEP = "stream out of step with the media"
    NO_FIT = "transcript does not fit the audio"  # also of one line
    DEFECT = "defect"
    FAILED = "failed"

    # A recording's media
    MEDIA_MISSING = "media missing"
    MEDIA_AMBIGUOUS = "media ambiguous"
    MEDIA_HTML_STUB = "media html stub"
    MEDIA_TRUNCATED = "media truncated"
    MEDIA_DAMAGED = "media damaged"
    MEDIA_NO_AUDIO = "media no audio"
    MEDIA_ANOTHER_EDIT = "media another edit"
    MEDIA_BLANK = "media blank"
    NOT_FINGERPRINTED = "kept with no fingerprint, for want of media"
    MEDIA_TOO_SHORT = "media too short"

    # A line that has no times
    NO_BULLET = "no bullet"
    BULLET_BACKWARDS = "bullet ends before it starts"
    BULLET_TOO_SHORT = "bullet too short for speech"
    BULLET_TOO_LONG = "bullet too long for its words"
    BULLET_PAST_THE_END = "bullet past the end of the media"
    NOT_HEARD = "no recogniser heard it"
    NO_MAJORITY = "no majority"
    NO_MATCHING_SENTENCE = "no recognised sentence matches"
    NOT_FOUND = "not found"
    LINE_TOO_LONG = "line too long to align"
    LOW_CONFIDENCE = "low confidence"
    TWO_VOICES = "two voices say it, and either could be the child"
    REJECTED = "rejected by a listener"

    # A line that gives no clip
    NO_SPEECH = "no speech"
    NO_WORDS = "no words"
    NEAR_SILENT = "near-silent"
    UNINTELLIGIBLE = "unintelligible"
    EXTRA_WORDS_HEARD = "recogniser heard extra words"
    OTHER_TALK = "holds another speaker's words"
    WORDS_MISSED = "recogniser missed words"

    # A line that keeps its clip
    NO_PHONES = "only their phones, which do not fit the audio"

    # A keyword
    NO_TIME_FOR_WORD = "no time for the word"
    OVERLAPS_SAME_WORD = "overlaps another clip of the word"
    NOT_CURATED = "not in the curated release"
    UNRESOLVED_WHEN_CURATED = "unresolved in the curated release"

    # A clip that was given to `locate`
    CLIP_NOT_SEARCHED = "clip not searched"
    CLIP_NOT_FOUND = "clip not found"
    CLIP_IS_A_COPY = "clip is a copy of another"
    CLIP_MATCHES_POORLY = "clip matches too poorly to cut again"
    MANUAL_EDIT = "manual_edit"

    # A row of a table, or a listener's edit
    BAD_ROW = "bad row"
    OTHER_SPEAKER = "not a target child"
    SPEAKER_NOT_CHOSEN = "not a chosen speaker"
    EDIT_NOT_APPLIED = "edit not applied"

    @classmethod
    def of_media(cls, status: MediaStatus) -> "Reason":
        return cls(f"media {status}")
