"""The paper's asr filter: a clip stays if a recogniser hears neither much more nor much less than its text."""

from collections.abc import Sequence

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.settings import AsrSettings
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.word_errors import Errors, count_errors
from childes_aligned.metadata.languages import language_named
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut

# Families, best first. None stands for a checkpoint whose family is not known until it is fetched.
_PREFERENCE = ("qwen3_asr", "parakeet_tdt", "parakeet_ctc", "canary", "whisper", "whisperx", "nemo", None, "wav2vec2")


def objection(errors: Errors, settings: AsrSettings) -> Reason | None:
    """Substitutions are no objection: they are what a recogniser has to learn from children."""
    if errors.insertions > settings.max_insertion_rate * errors.words:
        return Reason.EXTRA_WORDS_HEARD
    return Reason.WORDS_MISSED if errors.deletions > settings.max_deletion_rate * errors.words else None


def filter_clips(
    model: Model, settings: AsrSettings, recording: Recording, recording_id: str, clips: Sequence[Clip]
) -> tuple[list[Clip], list[LeftOut]]:
    kept = []
    left_out = []
    for clip, heard in zip(clips, clip_texts(model, (recording.read(clip.span) for clip in clips)), strict=True):
        language = language_named(clip.language) if clip.language else model.language
        if reason := objection(count_errors(clip.text, heard, language), settings):
            left_out += clip.left_out(recording_id, reason, f"heard: {heard}")
        else:
            kept.append(clip)
    return kept, left_out


def choose_judge(settings: AsrSettings, ensemble: Sequence[Model]) -> Model:
    """The filter's recogniser: the one that the settings name, or else the best that the ensemble already loads."""
    if settings.model:
        return Model.named(settings.model)
    usable = [model for family in _PREFERENCE for model in ensemble if model.source and model.family == family]
    return usable[0] if usable else Model.named("parakeet")
