"""`transcribe`: one recogniser's word streams for a set of recordings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.recognisers.capacity import pool_for, unstored
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model, models_named
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import StrPath, absolute
from childes_aligned.metadata.tables.cells import TableOptions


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


def _streams(task: Task, models: Sequence[Model], store: StreamStore) -> list[Path]:
    listener = Listener(task.recording_id, task.media, store)
    return [listener.stream_path(model) for model in models]
