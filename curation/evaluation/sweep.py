"""From stored streams: every method's release, and BEACON under each choice of models and vote threshold."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.beacon.settings import BeaconSettings
from childes_aligned.curation.align.beacon.voting import placements_by_model, vote_all
from childes_aligned.curation.evaluation.boundaries import Boundaries, Key, child_lines, read_truth, score
from childes_aligned.curation.evaluation.stored_streams import open_streams
from childes_aligned.curation.evaluation.text_table import text_table
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable_stream, context_of
from childes_aligned.curation.release.tasks import plan_tasks
from childes_aligned.metadata.errors import UsageError, listing, warn
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.paths import StrPath, user_path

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
        header = ["Models", "Least votes", "Child lines", "Hours", "Kept % / exact % / wrong % / error ms"]
        cells = [
            [",".join(r.models), str(r.min_votes), f"{r.lines:,}", f"{r.hours:.3f}", str(r.boundaries or "")]
            for r in self.rows
        ]
        return text_table(header, cells)


def sweep(transcripts: StrPath, media_root: StrPath, streams: StrPath, *, truth: StrPath | None = None) -> Sweep:
    """BEACON's yield, and with `truth` its accuracy, for each subset of the stored models and each least block."""
    store, names = open_streams(streams, user_path(streams))
    if len(names) > _MOST_MODELS:
        raise UsageError(f"{streams} has {len(names)} models, and a sweep over more than {_MOST_MODELS} is too large.")
    subsets = [subset for size in range(1, len(names) + 1) for subset in combinations(names, size)]
    found: dict[tuple[tuple[str, ...], int], dict[Key, Span]] = {(s, n + 1): {} for s in subsets for n in range(len(s))}
    plan, settings = plan_tasks(transcripts, media_root, None), BeaconSettings()
    if skipped := [f"{row.recording_id}: {row.detail}" for row in plan.skipped if row.fault]:
        warn(f"Left out of the sweep:{listing(skipped)}")
    for task in plan.tasks:
        transcript, listener = task.transcript, Listener(task.recording_id, task.media, store)
        with Recording(task.media) as recording:
            heard = {name: listener.stream(Model(name), recording.duration_ms) for name in names}
        context = context_of(transcript)
        placements = placements_by_model(
            transcript, {n: comparable_stream(s, context) for n, s in heard.items()}, settings
        )
        own = [n for n, line in enumerate(transcript.utterances) if line.speaker in transcript.targets]
        for (subset, least), spans in found.items():
            timings = vote_all(
                transcript, {name: placements[name] for name in subset}, replace(settings, min_votes=least)
            )
            spans |= {(task.recording_id, n): span for n in own if (span := timings[n].span)}
    lines = child_lines(read_truth(user_path(truth))) if truth else []
    return Sweep(
        [
            Setting(
                *key,
                len(spans),
                sum(s.duration_ms for s in spans.values()) / 3_600_000,
                score(spans, lines) if lines else None,
            )
            for key, spans in found.items()
        ]
    )
