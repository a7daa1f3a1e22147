"""Spreading recordings over many machines: on Ray, or as shards of a job array."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from childes_aligned.builder.parallel.ray_cluster import RayCluster
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError
from childes_aligned.metadata.ranges import POSITIVE
from childes_aligned.metadata.storage.files import WORK, write_text

T = TypeVar("T")
R = TypeVar("R")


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
