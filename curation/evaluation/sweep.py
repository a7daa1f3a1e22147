"""`sweep`: BEACON under each choice of models and vote threshold, from stored streams."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.beacon.alignment import Placement
from childes_aligned.curation.align.beacon.settings import BeaconSettings
from childes_aligned.curation.align.beacon.voting import placements_by_model, vote_all
from childes_aligned.curation.evaluation.boundaries import (
    BOUNDARY_HEADINGS,
    Boundaries,
    Key,
    boundary_cells,
    child_lines,
    read_truth,
    score,
)
from childes_aligned.curation.evaluation.stored_streams import open_streams
from childes_aligned.curation.evaluation.text_table import text_table
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import UsageError, listing, warn
from childes_aligned.metadata.records import Span, Transcript
from childes_aligned.metadata.storage.paths import StrPath, user_path
from childes_aligned.metadata.transcripts.selection import Selection

_MOST_MODELS = 6


class Setting(NamedTuple):
    models: tuple[str, ...]
    min_votes: int
    lines: int
    hours: float
    boundaries: Boundaries | None


@dataclass(frozen=True)
class Sweep:
    rows: list[Setting]

    def __str__(self) -> str:
        header = ["Models", "Least votes", "Child lines", "Hours", *BOUNDARY_HEADINGS]
        cells = [
            [
                ",".join(row.models),
                str(row.min_votes),
                f"{row.lines:,}",
                f"{row.hours:.3f}",
                *boundary_cells(row.boundaries),
            ]
            for row in self.rows
        ]
        return text_table(header, cells)


def sweep(transcripts: StrPath, media_root: StrPath, streams: StrPath, *, truth: StrPath | None = None) -> Sweep:
    """BEACON's yield, and with `truth` its accuracy, for each subset of the stored models and each least block."""
    store, names = open_streams(streams)
    if len(names) > _MOST_MODELS:
        raise UsageError(f"{streams} has {len(names)} models, and a sweep over more than {_MOST_MODELS} is too large.")
    subsets = [subset for size in range(1, len(names) + 1) for subset in combinations(names, size)]
    found: dict[tuple[tuple[str, ...], int], dict[Key, Span]] = {
        (subset, min_votes): {} for subset in subsets for min_votes in range(1, len(subset) + 1)
    }
    selection = Selection()
    tasks, skipped = plan_tasks(transcripts, media_root, selection, None)
    if problems := [f"{row.recording_id}: {row.detail}" for row in skipped if row.fault]:
        warn(f"Left out of the sweep:{listing(problems)}")
    for task in tasks:
        transcript = task.read_transcript()
        placements = _placements(task, transcript, store, names)
        speakers = selection.speakers(transcript)
        own = [number for number, line in enumerate(transcript.utterances) if line.speaker in speakers]
        for (subset, min_votes), spans in found.items():
            settings = BeaconSettings(min_votes=min_votes)
            timings = vote_all(transcript, {name: placements[name] for name in subset}, settings)
            spans |= {(task.recording_id, number): span for number in own if (span := timings[number].span)}
    lines = child_lines(read_truth(user_path(truth))) if truth else []
    rows = []
    for (subset, min_votes), spans in found.items():
        total_hours = sum(span.duration_ms for span in spans.values()) / 3_600_000
        rows.append(Setting(subset, min_votes, len(spans), total_hours, score(spans, lines) if lines else None))
    return Sweep(rows)


def _placements(
    task: Task, transcript: Transcript, store: StreamStore, names: Sequence[str]
) -> dict[str, list[Placement | None]]:
    listener = Listener(task.recording_id, task.media, store)
    spelling = Spelling().for_transcript(transcript)
    with Recording(task.media) as recording:
        streams = {name: spelling.stream(listener.stream(Model(name), recording.duration_ms)) for name in names}
    return placements_by_model(transcript, spelling, streams, BeaconSettings())
