"""`transcribe`: one recogniser's word streams for a set of recordings."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.parallel.pool import run_each, worker_count
from childes_aligned.builder.parallel.workers import RayCluster, Workers
from childes_aligned.curation.clips.maker import failure
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model, models_named, require
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.storage.files import StrPath, digest
from childes_aligned.metadata.storage.sources import absolute
from childes_aligned.metadata.tables.timestamps import TableOptions

_WORKER_BYTES = 2 << 30  # for each model that a worker holds


class Transcribed(NamedTuple):
    streams: list[Path]
    left_out: list[LeftOut]


def transcribe(
    transcripts: StrPath,
    media_root: StrPath,
    model: str,
    streams: StrPath,
    *,
    table: TableOptions | None = None,
    jobs: int | Workers | None = None,
) -> Transcribed:
    """Write `streams/<model>/<recording_id>.ctm` for each recording that does not have an up-to-date one."""
    workers, models, store = Workers.of(jobs), models_named([model]), StreamStore(absolute(streams))
    tasks, left_out, _ = plan_tasks(transcripts, media_root, table)
    job = digest([task.key for task in tasks], [m.name for m in models])
    workers.require_all_done(store.writable, job)
    mine = workers.share(tasks)
    pool = pool_for(workers, unstored(models, mine, store))
    made = []
    for task, outcome in run_each(partial(_streams, models=models, store=store), mine, jobs=pool, label=model):
        if isinstance(outcome, ChildesAlignedError):
            left_out.append(failure(task.recording_id, outcome))
        else:
            made += outcome
    workers.mark_done(store.writable, job)
    return Transcribed(sorted(made), left_out)


def unstored(models: Sequence[Model], tasks: Sequence[Task], store: StreamStore) -> list[Model]:
    """The models that will have to run. One known only by its streams fails just the recordings that lack one."""
    return [
        model
        for model in models
        if not (all if model.source else any)(store.paths(model, task.recording_id) for task in tasks)
    ] * bool(tasks)


def pool_for(workers: Workers, models: Sequence[Model]) -> int | RayCluster | None:
    """One process for an accelerator; on a CPU, one for each core while the models fit in memory."""
    if not workers.ray:
        require(models)
    if workers.ray or workers.jobs or not models:
        return workers.pool(gpus=bool(models))
    from childes_aligned.curation.recognisers.models import machine

    if machine.device().type != "cpu" or not hasattr(os, "sysconf"):
        return 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(worker_count(None), memory // (_WORKER_BYTES * len(set(models)))))


def _streams(task: Task, models: Sequence[Model], store: StreamStore) -> list[Path]:
    listener = Listener(task.recording_id, task.media, store)
    return [listener.stream_path(model) for model in models]
