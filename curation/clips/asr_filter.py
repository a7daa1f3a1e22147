"""The `asr` config's filter: a clip stays if a recogniser hears neither much more nor much less than its text."""

from collections.abc import Sequence

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.settings import AsrSettings
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.word_errors import Errors, count_errors
from childes_aligned.metadata.records import LeftOut


def objection(errors: Errors, settings: AsrSettings) -> str | None:
    """Substitutions are no objection: they are what a recogniser has to learn from children."""
    if errors.insertions > settings.max_insertion_rate * errors.words:
        return "recogniser heard extra words"
    return "recogniser missed words" if errors.deletions > settings.max_deletion_rate * errors.words else None


def filter_clips(
    model: Model, settings: AsrSettings, recording: Recording, recording_id: str, clips: Sequence[Clip]
) -> tuple[list[Clip], list[LeftOut]]:
    kept, left_out = [], []
    for clip, heard in zip(clips, clip_texts(model, (recording.read(clip.span) for clip in clips)), strict=True):
        if reason := objection(count_errors(clip.text, heard), settings):
            left_out += clip.left_out(recording_id, reason, f"heard: {heard}")
        else:
            kept.append(clip)
    return kept, left_out
