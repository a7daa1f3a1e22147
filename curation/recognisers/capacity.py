"""Which models have to run, and how many workers can hold them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from childes_aligned.builder.parallel.local import core_count
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.recognisers.registry import Model, require
from childes_aligned.curation.recognisers.store import StreamStore

_WORKER_BYTES = 2 << 30  # for each model that a worker holds


def models_to_run(heard: Mapping[Model, Sequence[str]], store: StreamStore) -> list[Model]:
    """The models that lack a stored stream for one of the recordings that they hear."""
    needed = []
    for model, recording_ids in heard.items():
        lacking = [name for name in recording_ids if not store.paths(model, name)]
        # A model that is known only by its streams cannot run. It fails just the recordings that lack one, unless
        # they all do, which more likely means that its name is misspelt.
        if lacking and (model.source or len(lacking) == len(recording_ids)):
            needed.append(model)
    return needed


def workers_for(models: Sequence[Model], workers: Workers) -> Workers:
    """Check that the models can run here, and choose the number of processes if the user has not.

    That is one for an accelerator or, on a CPU, one for each core while the models fit in memory.
    """
    if workers.ray or not models:
        return workers
    require(models)
    if workers.jobs:
        return workers
    from childes_aligned.curation.recognisers.models import machine  # it imports torch

    if machine.device().type != "cpu" or not hasattr(os, "sysconf"):
        return replace(workers, jobs=1)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return replace(workers, jobs=max(1, min(core_count(), memory // (_WORKER_BYTES * len(set(models))))))
