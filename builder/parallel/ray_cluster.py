"""Running a function over many items on a Ray cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.extras import require_extras

T = TypeVar("T")
R = TypeVar("R")
_ATTEMPTS = 3


@dataclass(frozen=True)
class RayCluster:
    """`address` is Ray's: "auto", "local" or host:port. Every node must see the files at the same paths."""

    address: str
    workers: int | None = None
    gpus: bool = False  # one actor for each GPU, if the cluster has any

    def run(self, function: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[T, R | None]]:
        """Actors live for the whole run, so models stay loaded. None stands for an item that kept killing them."""
        require_extras("Running on Ray", ["ray"])
        import ray

        ours = not ray.is_initialized()
        try:
            ray.init(self.address, ignore_reinit_error=True, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise ChildesAlignedError(f"No Ray cluster answers at {self.address}: {error}") from error
        resources = ray.cluster_resources()
        kind = "GPU" if self.gpus and resources.get("GPU") else "CPU"
        actor = ray.remote(num_cpus=int(kind == "CPU"), num_gpus=int(kind == "GPU"))(_Actor)
        waiting = deque((item, 1) for item in items)
        # An actor gets work only once it has answered, so that none waits on a node that is gone.
        running: dict[Any, tuple[Any, tuple[T, int] | None]] = {}

        def start() -> None:
            handle = actor.remote()
            running[handle.call.remote(bool, None)] = handle, None

        try:
            for _ in range(min(self.workers or int(resources[kind]), len(items))):
                start()
            idle: list[Any] = []
            while waiting or any(task for _, task in running.values()):
                (done,), _ = ray.wait(list(running))
                handle, task = running.pop(done)
                try:
                    result = ray.get(done)
                except ray.exceptions.RayTaskError as error:
                    raise error.cause from None
                except ray.exceptions.RayError as error:
                    if task is None and not running and not idle:
                        raise ChildesAlignedError(f"No Ray worker could start: {error}") from error
                    if task and task[1] < _ATTEMPTS:
                        waiting.appendleft((task[0], task[1] + 1))
                    elif task:
                        yield task[0], None
                    if task:
                        start()
                else:
                    idle.append(handle)
                    if task:
                        yield task[0], result
                while idle and waiting:
                    handle, task = idle.pop(), waiting.popleft()
                    running[handle.call.remote(function, task[0])] = handle, task
        finally:
            if ours:
                ray.shutdown()


class _Actor:
    def call(self, function: Callable[[T], R], item: T) -> R:
        return function(item)
