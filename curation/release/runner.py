"""The one way in which a release is made: lock the folder, work on each recording, collect the faults, assemble."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar

from childes_aligned.builder.parallel.job_array import own_share, report_shard_faults
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.audit.storage import inherit_audits
from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.history.lineage import Lineage
from childes_aligned.curation.release.assembly import Assembled, assemble
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.saved_results import SavedResults
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.storage.digests import digest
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
    work: Callable[[T, SavedResults, Edits], Outcome]  # it may run in another process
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
        past = destination.inheritance.past
        edits = {recording.recording_id: recording.edits for recording in past if recording.edits}
        with own_share(self.items, workers, destination.folder, lambda: digest(job_key(), edits)) as items:
            destination.require_unchanged()
            results, skipped = self._work_on(items, edits, destination, workers)
            if not workers.shard:
                lineage = Lineage(past, [result.present for result in results])
                # A recording that was renamed is known only now, by its content. If it has edits, it is done again.
                inherited = {result.recording_id: lineage.edits(result.recording_id) for result in results}
                applying = (result.recording_id for result in results if result.edits is not None)
                if redo := {name for name in applying if inherited[name] != edits.get(name, ())}:
                    again = [item for item in items if item.recording_id in redo]
                    redone, failed = self._work_on(again, inherited, destination, workers)
                    results = [result for result in results if result.recording_id not in redo] + redone
                    skipped += failed
                    lineage = Lineage(past, [result.present for result in results])
                assembled = assemble(results, [*self.skipped, *skipped], lineage, destination, self.info())
                inherit_audits(destination.previous, destination.folder)
                return assembled
        faults = [f"{row.recording_id}: {row.detail}" for row in (*self.skipped, *skipped) if row.fault]
        report_shard_faults(workers, faults)
        return None

    def _work_on(
        self, items: Sequence[T], edits: Mapping[str, Edits], destination: Destination, workers: Workers
    ) -> tuple[list[Result], list[LeftOut]]:
        work = partial(_call, self.work, SavedResults(absolute(destination.folder) / WORK / "results"))
        tasks = [(item, edits.get(item.recording_id, ())) for item in items]
        outcomes = []
        for (item, _), outcome in run_each(work, tasks, workers, self.workload, label=self.label, batch=self.batch):
            outcomes.append(
                failure(item.recording_id, outcome) if isinstance(outcome, ChildesAlignedError) else outcome
            )
        return _sort_out(outcomes)


def _call(work: Callable[[T, SavedResults, Edits], Outcome], saved: SavedResults, task: tuple[T, Edits]) -> Outcome:
    item, edits = task
    return work(item, saved, edits)


def _sort_out(outcomes: Sequence[Outcome]) -> tuple[list[Result], list[LeftOut]]:
    """The results, and what gave none. Two files with one id, such as x.cha and x.CHA, are both left out."""
    results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
    results.sort(key=lambda result: result.recording_id)
    skipped = [outcome for outcome in outcomes if isinstance(outcome, LeftOut)]
    counts = Counter(result.recording_id for result in results)
    for name, count in counts.items():
        if count > 1:
            skipped.append(LeftOut(name, Reason.LISTED_TWICE, "two transcripts have this id", fault=True))
    return [result for result in results if counts[result.recording_id] == 1], skipped
