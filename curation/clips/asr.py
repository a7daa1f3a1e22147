"""The clips of the `asr` config, whose text is what was said."""

from collections.abc import Iterable

from childes_aligned.curation.clips.clip import Clip
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.transcripts.chat_lines import spoken_words


def asr_clips(transcript: Transcript, general: Iterable[Clip]) -> tuple[list[Clip], list[LeftOut]]:
    """The same clips with verbatim text, less those that have no full label."""
    clips, left_out = [], []
    for clip in general:
        words = [word for i in clip.utterance_indices for word in spoken_words(transcript.utterances[i].text)]
        clip = clip._replace(config="asr", text=" ".join(words))
        if words and "xxx" not in words:
            clips.append(clip)
        else:
            left_out += clip.left_out(transcript.place.recording_id, "unintelligible" if words else "no words")
    return clips, left_out
