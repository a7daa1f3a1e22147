"""`transcribe`: one recogniser's word streams for a set of recordings."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.parallel.job_array import own_share
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.recognisers.capacity import models_to_run, workers_for
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import models_named
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.ensemble import Ensemble
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import StrPath, absolute
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.selection import Names, Selection


class Transcribed(NamedTuple):
    streams: list[Path]
    left_out: list[LeftOut]


def transcribe(
    transcripts: StrPath,
    media_root: StrPath,
    model: str,
    streams: StrPath,
    *,
    speakers: Names | None = None,
    languages: Names | None = None,
    table: TableOptions | None = None,
    jobs: int | Workers | None = None,
) -> Transcribed:
    """Write `streams/<model>/<recording_id>.ctm` for each recording that does not have an up-to-date one."""
    workers = Workers.of(jobs)
    ensemble = Ensemble(models_named([model]))
    store = StreamStore(absolute(streams))
    tasks, left_out = plan_tasks(transcripts, media_root, Selection.of(speakers, languages), table)
    ensemble.require_languages(tasks, store)
    running = models_to_run(ensemble.recordings_by_model(tasks), store)
    workers = workers_for(running, workers)
    workload = Workload([task.media for task in tasks], runs_models=bool(running))
    job_key = digest([task.key for task in tasks], [model.name for model in ensemble.models])
    work = partial(_streams, ensemble=ensemble, store=store)
    made = []
    # The lock is this job's own, so that other models can fill the same folder meanwhile.
    with own_share(tasks, workers, store.writable, lambda: job_key, lock=f"lock-{job_key}") as own:
        for task, outcome in run_each(work, own, workers, workload, label=model):
            if isinstance(outcome, ChildesAlignedError):
                left_out.append(failure(task.recording_id, outcome))
            else:
                made += outcome
    return Transcribed(sorted(made), left_out)


def _streams(task: Task, ensemble: Ensemble, store: StreamStore) -> list[Path]:
    listener = Listener(task.recording_id, task.media, store)
    return [listener.stream_path(model) for model in ensemble.for_task(task)]
