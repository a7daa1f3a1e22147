"""The one way in which a release is made: lock the folder, work on each recording, collect the faults, assemble."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar

from childes_aligned.builder.parallel.job_array import own_share, report_shard_faults
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.release.assembly import Assembled, assemble
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.storage.paths import absolute

TRANSCRIPTS_PER_BATCH = 20  # when little or no audio is read, one is done sooner than it is sent to a worker

Outcome = Result | LeftOut | None  # None: the recording has nothing to do with this release


class Item(Protocol):
    @property
    def recording_id(self) -> str: ...


T = TypeVar("T", bound=Item)


@dataclass(frozen=True)
class ReleaseJob(Generic[T]):
    label: str  # for the progress bar
    items: Sequence[T]  # one for each recording, longest first
    work: Callable[[T, SavedResults], Outcome]  # it may run in another process
    info: Callable[[], ReleaseInfo]  # called after the work, which may fetch the models that it names
    workload: Workload
    skipped: Sequence[LeftOut] = ()  # what was left out before the work
    batch: int = 1

    def run(self, destination: Destination, workers: Workers) -> Assembled:
        """Do all the work, and write the release."""
        assembled = self.run_share(destination, workers, lambda: "")
        assert assembled is not None, "this job cannot be divided into shards"
        return assembled

    def run_share(self, destination: Destination, workers: Workers, job_key: Callable[[], str]) -> Assembled | None:
        """The same, but one shard of a job array does only its share, and returns None."""
        work = partial(_work_on, self.work, SavedResults(absolute(destination.folder) / WORK / "results"))
        with own_share(self.items, workers, destination.folder, job_key) as items:
            outcomes: list[Outcome] = list(self.skipped)
            for item, outcome in run_each(work, items, workers, self.workload, label=self.label, batch=self.batch):
                if isinstance(outcome, ChildesAlignedError):
                    outcome = failure(item.recording_id, outcome)
                outcomes.append(outcome)
            results, skipped = _sort_out(outcomes)
            if not workers.shard:
                return assemble(results, skipped, destination, self.info())
        report_shard_faults(workers, [f"{row.recording_id}: {row.detail}" for row in skipped if row.fault])
        return None


def _work_on(work: Callable[[T, SavedResults], Outcome], saved: SavedResults, item: T) -> Outcome:
    return work(item, saved)


def _sort_out(outcomes: Sequence[Outcome]) -> tuple[list[Result], list[LeftOut]]:
    """The results, and what gave none. Two files with one id, such as x.cha and x.CHA, are both left out."""
    results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
    skipped = [outcome for outcome in outcomes if isinstance(outcome, LeftOut)]
    counts = Counter(result.place.recording_id for result in results)
    for name, count in counts.items():
        if count > 1:
            skipped.append(LeftOut(name, Reason.LISTED_TWICE, "two transcripts have this id", fault=True))
    return [result for result in results if counts[result.place.recording_id] == 1], skipped
