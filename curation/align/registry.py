"""The aligners by name, which is the `method` of a curation. None is imported until it is used."""

import pkgutil
from typing import NamedTuple

from childes_aligned.curation.align.protocol import Aligner
from childes_aligned.curation.clips.settings import PAPER_CLIPS, AsrFilterName, ClipSettings
from childes_aligned.curation.recognisers.registry import MAX_MODELS
from childes_aligned.metadata.errors import UsageError


class Method(NamedTuple):
    aligner: str  # as module:function in this folder
    description: str  # for the dataset card
    default_models: tuple[str, ...] = ()
    most_models: int = MAX_MODELS
    default_clips: ClipSettings = ClipSettings()
    default_asr_filter: AsrFilterName = AsrFilterName.PAPER
    takes_second_opinion: bool = False
    uses_segmenter: bool = False

    def load(self) -> Aligner:
        aligner: Aligner = pkgutil.resolve_name(f"{__package__}.{self.aligner}")
        return aligner


DEFAULT_METHOD = "joint"
ALIGNERS = {
    "joint": Method(
        "joint.aligner:align",
        "Each line was timed by the joint decoder of childes-aligned, and lines of low confidence were dropped.",
        default_models=("parakeet-ctc",),
        default_asr_filter=AsrFilterName.PLACEMENT,
        takes_second_opinion=True,
        uses_segmenter=True,
    ),
    "beacon": Method(
        "beacon.voting:align",
        "Each line was timed by childes-aligned's reconstruction of BEACON (Zheng et al., arXiv:2607.03670).",
        default_models=("parakeet", "canary", "whisper", "wav2vec2"),
        default_clips=PAPER_CLIPS,
    ),
    "fasa": Method(
        "fasa:align",
        "Each line was timed by a recognised sentence that matches it closely, in the style of FASA.",
        default_models=("parakeet",),
        most_models=1,
    ),
    "bullets": Method(
        "bullets:align", "The times are the transcripts' own bullets, which are often wrong.", most_models=0
    ),
}


def method_named(name: str) -> Method:
    if name not in ALIGNERS:
        raise UsageError(f"No method {name!r}. There are: {', '.join(ALIGNERS)}.")
    return ALIGNERS[name]
