"""Dividing a job among the tasks of a job array, which meet only in the output folder.

Each task runs with `--shard I/N`, does its share and leaves a marker. A last run with `--finish` checks the markers,
finds all the work done, and writes the output.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.errors import ChildesAlignedError, listing
from childes_aligned.metadata.storage.files import WORK, locked, write_text

T = TypeVar("T")


class ArrayTask(NamedTuple):
    number: int
    of: int


@contextmanager
def own_share(
    items: Sequence[T], workers: Workers, folder: Path, job_key: Callable[[], str], lock: str = "lock"
) -> Iterator[Sequence[T]]:
    """Lock the folder, and give the items that this run is to do: all of them, unless it is one shard.

    `job_key` stands for the job's inputs and options, so that the markers of another job do not count.
    """
    if workers.shard is None:
        if workers.finish:
            _require_all_done(folder, job_key())
        with locked(folder, lock):
            yield items
        return
    shard = ArrayTask(*map(int, workers.shard.split("/")))
    marker = _markers(folder, job_key()) / f"{shard.number}-{shard.of}"
    with locked(folder, f"{lock}-{marker.name}"):
        # The items come longest first, so dealing them out in turn makes the shares alike.
        yield items[shard.number :: shard.of]
        write_text(marker, "")


def report_shard_faults(workers: Workers, faults: Sequence[str]) -> None:
    """A shard writes no output in which its faults could be listed, so it ends with them."""
    if faults:
        raise ChildesAlignedError(f"Shard {workers.shard} is done, but for these faults:{listing(faults)}")


def _markers(folder: Path, job_key: str) -> Path:
    return folder / WORK / "shards" / job_key


def _require_all_done(folder: Path, job_key: str) -> None:
    """The job may have been tried with several numbers of shards, and one complete set is enough."""
    done = {ArrayTask(*map(int, path.name.split("-"))) for path in _markers(folder, job_key).glob("[0-9]*")}
    if not done:
        raise ChildesAlignedError(f"{folder}: not finished, since no shard has run with these inputs and options.")
    missing_from_each_set = [
        [f"{number}/{count}" for number in range(count) if ArrayTask(number, count) not in done]
        for count in sorted({shard.of for shard in done})
    ]
    if missing := min(missing_from_each_set, key=len):
        raise ChildesAlignedError(
            f"{folder}: not finished, since no shard {', '.join(missing[:20])} has run with these inputs and options."
        )
