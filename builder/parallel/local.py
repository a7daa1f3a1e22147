"""Running a function over many items in processes on this machine."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

import loky

from childes_aligned.metadata.interrupts import interrupts_ignored

_IDLE_SECONDS = 20  # after which a worker leaves, even if its parent was killed
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    return int(loky.cpu_count())


def run_in_processes(
    function: Callable[[Sequence[T]], R], batches: Sequence[Sequence[T]], processes: int
) -> Iterator[tuple[Sequence[T], R | None]]:
    """Yield each batch with its result, or with None if it killed its worker.

    When a worker dies, each item that was running is tried again alone, so that only the item at fault is lost.
    """
    environment = _worker_environment(processes)
    waiting = deque(batches)
    suspects: deque[Sequence[T]] = deque()
    while waiting or suspects:
        alone = bool(suspects)
        queue = suspects if alone else waiting
        most_running = 1 if alone else processes + 1
        # loky, unlike multiprocessing, needs no `if __name__ == "__main__"` in the user's script.
        executor = loky.ProcessPoolExecutor(
            1 if alone else processes, timeout=_IDLE_SECONDS, env=environment, initializer=_prepare_worker
        )
        running: dict[Future[R], Sequence[T]] = {}
        try:
            with interrupts_ignored():
                executor.submit(bool)  # the first task starts the workers
            while queue or running:
                while queue and len(running) < most_running:
                    future = executor.submit(function, queue[0])
                    running[future] = queue.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    result = future.result()
                    yield running.pop(future), result
        except loky.BrokenProcessPool:
            for batch in running.values():
                if alone:
                    yield batch, None
                else:
                    suspects.extend([item] for item in batch)
        finally:
            executor.shutdown(kill_workers=bool(running or queue))


def _worker_environment(processes: int) -> dict[str, str]:
    threads = str(max(1, core_count() // processes))
    environment = {name: os.environ.get(name, threads) for name in _THREAD_VARIABLES}
    environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # or a worker is replaced for loading a second model
    return environment


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)  # workers make millions of small records, and almost no cycles
