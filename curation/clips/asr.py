"""The clips of the `asr` config, whose text is what was said."""

from collections.abc import Iterable

from childes_aligned.curation.clips.clip import Clip
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import UNINTELLIGIBLE, LeftOut, Transcript


def asr_clips(transcript: Transcript, general: Iterable[Clip]) -> tuple[list[Clip], list[LeftOut]]:
    """The same clips with verbatim text, less those that have no full label."""
    clips = []
    left_out = []
    for clip in general:
        words = [word for i in clip.utterance_indices for word in transcript.utterances[i].speech.words]
        clip = clip._replace(config="asr", text=" ".join(words))
        if words and UNINTELLIGIBLE not in words:
            clips.append(clip)
        else:
            left_out += clip.left_out(transcript.recording_id, Reason.UNINTELLIGIBLE if words else Reason.NO_WORDS)
    return clips, left_out
