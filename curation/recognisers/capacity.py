"""Which models have to run, and how many workers can hold them."""

import os
from collections.abc import Sequence

from childes_aligned.builder.parallel.pool import worker_count
from childes_aligned.builder.parallel.ray_cluster import RayCluster
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.recognisers.registry import Model, require
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.tasks import Task

_WORKER_BYTES = 2 << 30  # for each model that a worker holds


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
