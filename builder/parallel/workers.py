"""The user's choice of workers, and the size of a job, which together decide where the work runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.ranges import POSITIVE

# A job below both of these limits is done before a worker process would have started.
_SMALL_MEDIA_BYTES = 50 << 20
_SMALL_TRANSCRIPT_COUNT = 200


@dataclass(frozen=True)
class Workers:
    """How a command's recordings are shared out. The output is the same whichever way is chosen."""

    jobs: int | None = None  # local processes, or tasks at once on Ray; by default as many as fit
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


class Workload(NamedTuple):
    """What a job has to read and run."""

    media: Sequence[Path] = ()
    transcripts: int = 0
    runs_models: bool = False

    @property
    def is_small(self) -> bool:
        if self.runs_models or self.transcripts >= _SMALL_TRANSCRIPT_COUNT:
            return False
        sizes = (path.stat().st_size for path in self.media if path.exists())
        return all(total < _SMALL_MEDIA_BYTES for total in accumulate(sizes))
