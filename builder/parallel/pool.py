"""Running one unit of work for each recording, so that one failure never stops the rest."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import TypeVar

import loky
from tqdm.auto import tqdm

from childes_aligned.builder.parallel.ray_cluster import RayCluster
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError
from childes_aligned.metadata.interrupts import interrupts_ignored
from childes_aligned.metadata.ranges import POSITIVE

T = TypeVar("T")
R = TypeVar("R")

Jobs = int | RayCluster | None

_IDLE_SECONDS = 20  # after which a worker leaves, even if its parent was killed


def worker_count(jobs: int | None) -> int:
    if jobs is not None:
        POSITIVE.check("jobs", jobs, whole=True)
    return jobs or int(loky.cpu_count())


def run_each(
    function: Callable[[T], R], items: Sequence[T], *, jobs: Jobs, label: str, batch: int = 1
) -> Iterator[tuple[T, R | ChildesAlignedError]]:
    """Yield each item with its result or its error, as they finish. Items start in the order given."""
    batches = [items[i : i + batch] for i in range(0, len(items), batch)]
    attempt = partial(_attempt, function)
    results: Iterator[tuple[Sequence[T], list[R | ChildesAlignedError] | None]]
    if isinstance(jobs, RayCluster):
        results = jobs.run(attempt, batches) if batches else iter(())
    elif (workers := min(worker_count(jobs), len(batches))) > 1:
        results = _in_processes(attempt, batches, workers)
    else:
        results = ((b, attempt(b)) for b in batches)
    died = ChildesAlignedError("its worker process kept dying; it may need more memory")
    with tqdm(total=len(items), desc=label, unit=" recordings", delay=2, mininterval=1, leave=False) as progress:
        for done, outcomes in results:
            yield from zip(done, outcomes or [died] * len(done), strict=True)
            progress.update(len(done))


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)  # workers make millions of small records, and almost no cycles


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


def _in_processes(
    attempt: Callable[[Sequence[T]], list[R | ChildesAlignedError]], batches: list[Sequence[T]], workers: int
) -> Iterator[tuple[Sequence[T], list[R | ChildesAlignedError] | None]]:
    """When a worker dies, what was running is tried again alone, so that only the item at fault is lost."""
    threads = str(max(1, worker_count(None) // workers))
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    env = {name: os.environ.get(name, threads) for name in names}
    env["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # or a worker is replaced for loading a second model
    waiting = deque(batches)
    suspects: deque[Sequence[T]] = deque()
    while waiting or suspects:
        alone = bool(suspects)
        queue, width = (suspects, 1) if alone else (waiting, workers + 1)
        # loky, unlike multiprocessing, needs no `if __name__ == "__main__"` in the user's script.
        executor = loky.ProcessPoolExecutor(
            1 if alone else workers, timeout=_IDLE_SECONDS, env=env, initializer=_prepare_worker
        )
        running: dict[Future[list[R | ChildesAlignedError]], Sequence[T]] = {}
        try:
            with interrupts_ignored():
                executor.submit(bool)  # the first task starts the workers
            while queue or running:
                while queue and len(running) < width:
                    future = executor.submit(attempt, queue[0])
                    running[future] = queue.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcomes = future.result()
                    yield running.pop(future), outcomes
        except loky.BrokenProcessPool:
            for batch in running.values():
                if alone:
                    yield batch, None
                else:
                    suspects.extend([item] for item in batch)
        finally:
            executor.shutdown(kill_workers=bool(running or queue))
