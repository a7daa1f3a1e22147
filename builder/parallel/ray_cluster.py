"""Running a function over many items on a Ray cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.extras import require_extras

T = TypeVar("T")
R = TypeVar("R")

_RETRIES = 2


def run_on_ray(
    function: Callable[[T], R], items: Sequence[T], address: str, most_at_once: int | None, wants_gpu: bool
) -> Iterator[tuple[T, R | None]]:
    """Yield each item with its result, or with None if its worker died at every try.

    `address` is Ray's: "auto", "local" or host:port. Every node must see the files at the same paths.
    """
    require_extras("Running on Ray", ["ray"])
    import ray

    started_here = not ray.is_initialized()
    try:
        ray.init(address, ignore_reinit_error=True, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise ChildesAlignedError(f"No Ray cluster answers at {address}: {error}") from error
    on_gpu = wants_gpu and bool(ray.cluster_resources().get("GPU"))
    # Ray itself runs a task again when its worker or node dies. With max_calls=0 it reuses a worker even on a GPU,
    # so the models that a worker has loaded stay loaded.
    task = ray.remote(num_cpus=int(not on_gpu), num_gpus=int(on_gpu), max_retries=_RETRIES, max_calls=0)(_call)
    waiting = deque(items)
    running: dict[Any, T] = {}
    try:
        while waiting or running:
            while waiting and len(running) < (most_at_once or len(items)):
                item = waiting.popleft()
                running[task.remote(function, item)] = item
            (done,), _ = ray.wait(list(running))
            try:
                result = ray.get(done)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError:
                result = None
            yield running.pop(done), result
    finally:
        for unfinished in running:
            ray.cancel(unfinished)
        if started_here:
            ray.shutdown()


def _call(function: Callable[[T], R], item: T) -> R:
    return function(item)
