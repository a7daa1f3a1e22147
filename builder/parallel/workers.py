"""Spreading recordings over many machines: on Ray, or as shards of a job array."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from childes_aligned.metadata.errors import ChildesAlignedError, UsageError
from childes_aligned.metadata.extras import require_extras
from childes_aligned.metadata.ranges import POSITIVE
from childes_aligned.metadata.storage.files import WORK, write_text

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


@dataclass(frozen=True)
class Workers:
    """How a command's recordings are shared out. The output is the same whichever way is chosen."""

    jobs: int | None = None  # local processes, or Ray actors; by default as many as fit
    ray: str | None = None  # the address of a Ray cluster
    shard: str | None = None  # "i/n", from 0: do only that share of the work, and write no output yet
    finish: bool = False  # write the output, but only if every shard has run

    def __post_init__(self) -> None:
        if self.jobs is not None:
            POSITIVE.check("jobs", self.jobs, whole=True)
        if self.shard is not None:
            match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", self.shard)
            if not match or int(match[1]) >= int(match[2]) or self.finish:
                raise UsageError(
                    f"A shard is i/n, with i from 0 to n-1, and goes without --finish. Got {self.shard!r}."
                )

    @classmethod
    def of(cls, jobs: "int | Workers | None") -> "Workers":
        return jobs if isinstance(jobs, Workers) else cls(jobs)

    def pool(self, gpus: bool = False) -> int | RayCluster | None:
        return RayCluster(self.ray, self.jobs, gpus) if self.ray else self.jobs

    @property
    def lock(self) -> str:
        return f"lock-{self.shard.replace('/', '-')}" if self.shard else "lock"

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """Dealt out in turn, so that with the longest first the shards take alike."""
        index, count = map(int, (self.shard or "0/1").split("/"))
        return items[index::count]

    def mark_done(self, folder: Path, job: str) -> None:
        if self.shard:
            write_text(folder / WORK / "shards" / job / self.shard.replace("/", "-"), "")

    def require_all_done(self, folder: Path, job: str) -> None:
        if not self.finish:
            return
        done = [tuple(map(int, path.name.split("-"))) for path in (folder / WORK / "shards" / job).glob("[0-9]*")]
        missing = [[f"{i}/{n}" for i in range(n) if (i, n) not in done] for n in sorted({n for _, n in done})]
        if all(missing):
            lacking = ", ".join(min(missing, key=len)[:20]) if missing else "any"
            raise ChildesAlignedError(
                f"{folder}: not finished, since no shard {lacking} has run with these inputs and options."
            )
