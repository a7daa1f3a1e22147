"""A simulated recording, with what the models made of it."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.simulator.transcripts import TrueLine
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.evaluation.boundaries import read_truth
from childes_aligned.curation.recognisers.acoustics.activity import Activity
from childes_aligned.curation.recognisers.acoustics.frames import Frames, measure
from childes_aligned.curation.recognisers.store import stored_activity, stored_tokens
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat

CHILDREN = ("CHI", "SIS", "BRO")


@dataclass(frozen=True)
class Heard:
    name: str
    age_months: float | None
    lines: list[TrueLine]
    frames: Frames
    emissions: TopTokens
    activity: Activity


def heard_recordings(folder: Path, streams: Path) -> list[Heard]:
    spans = {(row.recording_id, row.utterance_index): row.span for row in read_truth(folder / "truth.tsv")}
    recordings = []
    for name in dict.fromkeys(name for name, _ in spans):
        transcript = read_chat(Source.of(folder / "transcripts" / f"{name}.cha"))
        lines = [TrueLine(u.speaker, u.text, spans[name, n]) for n, u in enumerate(transcript.utterances)]
        stream = streams / "parakeet-ctc" / f"{name}.ctm"
        tokens = stored_tokens(stream)
        activity = stored_activity(stream)
        child = transcript.speakers.get("CHI")
        with Recording(folder / "media" / f"{name}.mp3") as recording:
            frames = measure(recording.read, recording.duration_ms)
        recordings.append(Heard(name, child and age_in_months(child.age), lines, frames, tokens, activity))
    return recordings
