"""Running one unit of work for each recording, so that one failure never stops the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from tqdm.auto import tqdm

from childes_aligned.builder.parallel.local import core_count, run_in_processes
from childes_aligned.builder.parallel.ray_cluster import run_on_ray
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError

T = TypeVar("T")
R = TypeVar("R")


def run_each(
    function: Callable[[T], R], items: Sequence[T], workers: Workers, workload: Workload, *, label: str, batch: int = 1
) -> Iterator[tuple[T, R | ChildesAlignedError]]:
    """Yield each item with its result or its error, as they finish. Items start in the order given.

    Quick items can be sent to the workers `batch` at a time.
    """
    batches = [items[first : first + batch] for first in range(0, len(items), batch)]
    attempt = partial(_attempt, function)
    processes = min(len(batches), workers.jobs or (1 if workload.is_small else core_count()))
    results: Iterator[tuple[Sequence[T], list[R | ChildesAlignedError] | None]]
    if workers.ray and batches:
        results = run_on_ray(attempt, batches, workers.ray, workers.jobs, wants_gpu=workload.runs_models)
    elif processes > 1:
        results = run_in_processes(attempt, batches, processes)
    else:
        results = ((own, attempt(own)) for own in batches)
    died = ChildesAlignedError("its worker process kept dying; it may need more memory")
    with tqdm(total=len(items), desc=label, unit=" recordings", delay=2, mininterval=1, leave=False) as progress:
        for done, outcomes in results:
            yield from zip(done, outcomes or [died] * len(done), strict=True)
            progress.update(len(done))


def _attempt(function: Callable[[T], R], items: Sequence[T]) -> list[R | ChildesAlignedError]:
    outcomes: list[R | ChildesAlignedError] = []
    for item in items:
        try:
            outcomes.append(function(item))
        except ChildesAlignedError as error:
            outcomes.append(error)
        except OSError:
            raise  # such as a full disk, which no later item would survive either
        except Exception as error:  # a defect that one odd recording brings out must not cost days of others
            outcomes.append(DefectError.of(error))
    return outcomes
