"""`curate`: from transcripts and media to a release."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from childes_aligned.builder.media.finding import are_small
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.edits import read_edits
from childes_aligned.curation.clips.maker import CONFIGS
from childes_aligned.curation.recognisers.capacity import pool_for, unstored
from childes_aligned.curation.recognisers.registry import Model, models_named
from childes_aligned.curation.recognisers.store import StreamStore, provenance, stored_models
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.corrected import write_corrected
from childes_aligned.curation.release.curator import DEFAULT_MODELS, Curator, default_clips
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.runner import sort_out
from childes_aligned.curation.release.saved_results import load_result
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError, listing, warn
from childes_aligned.metadata.records import LeftOut
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, locked
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.tables.cells import TableOptions

_OURS = "made-by-curate"


def curate(
    transcripts: StrPath,
    media_root: StrPath,
    out: StrPath,
    *,
    method: str = "joint",
    models: Sequence[str] | str | None = None,
    second_opinion: str | None = None,
    streams: StrPath | None = None,
    configs: Sequence[str] = CONFIGS,
    settings: Settings | None = None,
    previous: StrPath | None = None,
    children: StrPath | None = None,
    version: str | None = None,
    edits: StrPath | None = None,
    corrected: StrPath | None = None,
    table: TableOptions | None = None,
    jobs: int | Workers | None = None,
) -> Release | None:
    """Time each transcript against its recording, and write a release. Run again, it redoes only what has changed.

    `streams` names stored word streams, which are only read and, unless `models` is given, are the ensemble.
    `second_opinion` is a model that hears only the doubtful lines. `edits` is a file saved from the report page.
    `corrected` is a folder for copies of the transcripts with the new bullets. One shard of a job returns None.
    """
    default_clips(method)
    workers, destination = Workers.of(jobs), Destination.of(out, version, previous, children)
    folder = absolute(destination.folder)
    if corrected is not None and user_path(corrected).resolve() in (
        source := user_path(transcripts).resolve(),
        source.parent,
    ):
        raise UsageError("The corrected transcripts need a folder of their own: they never replace the input.")
    if second_opinion and method != "joint":
        raise UsageError("Only the joint method takes a second opinion.")
    changes = read_edits(user_path(edits)) if edits else {}
    tasks, skipped, named = plan_tasks(transcripts, media_root, table)
    store, stored = _store(streams, folder, previous)
    ensemble = tuple(models_named(models or stored or DEFAULT_MODELS[method]))
    second = Model.named(second_opinion) if second_opinion else None
    curator = Curator(
        method, ensemble, second, tuple(configs), settings or Settings(), store, folder / WORK / "results"
    )
    job = digest([task.key for task in tasks], [model.name for model in ensemble], configs, curator.parameters, changes)
    workers.require_all_done(folder, job)
    mine = workers.share(tasks)
    running = [*unstored(ensemble, mine, store), *filter(None, (second, curator.judge))]
    pool = pool_for(workers, running)
    pool = 1 if pool is None and are_small(task.media for task in mine) else pool
    with locked(folder, workers.lock):
        outcomes: list[Result | LeftOut] = [*skipped]
        work = [(task, changes.get(task.recording_id, ())) for task in mine]
        for (task, _), done in run_each(curator.work, work, jobs=pool, label="Curating"):
            result = failure(task.recording_id, done) if isinstance(done, ChildesAlignedError) else load_result(done)
            outcomes.append(result or LeftOut(task.recording_id, "failed", f"{done} vanished", fault=True))
        results, skipped = sort_out(outcomes)
        if workers.shard:
            workers.mark_done(folder, job)
            if faults := [f"{row.recording_id}: {row.detail}" for row in skipped if row.fault]:
                raise ChildesAlignedError(f"Shard {workers.shard} is done, but for these faults:{listing(faults)}")
            return None
        if unknown := sorted(set(changes) - {task.recording_id for task in tasks}):
            warn(f"The edits name recordings that are not in this run:{listing(unknown)}")
        destination = replace(destination, overrides={**named, **destination.overrides})
        release = assemble(results, skipped, destination, _info(curator, tasks))
    if corrected is not None:
        by_id = {task.recording_id: task for task in tasks}
        write_corrected(user_path(corrected), ((by_id[result.place.recording_id], result) for result in results))
    return release


def _store(streams: StrPath | None, out: Path, previous: StrPath | None) -> tuple[StreamStore, list[str]]:
    """Where streams are read and written, and the models of those that the user brought."""
    earlier = (absolute(user_path(previous) / "streams"),) if previous else ()
    if streams is None:
        return StreamStore(out / "streams", earlier), []
    folder = absolute(streams)
    if not (folder / WORK / _OURS).exists() and (stored := stored_models(folder)):
        return StreamStore(out / "streams", (folder, *earlier)), stored
    if any(folder.glob("[!.]*")) and not (folder / WORK / _OURS).exists():
        raise UsageError(f"{folder} has no streams at <model>/<recording_id>.ctm. Give such a folder, or a new one.")
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    (folder / WORK / _OURS).touch()
    return StreamStore(folder, earlier), []


def _info(curator: Curator, tasks: Sequence[Task]) -> dict[str, Any]:
    models: dict[str, Any] = {}
    for model in filter(None, (curator.judge, curator.second_opinion)):
        models[model.name] = {"source": model.public_source, "revision": model.revision}
    for model in curator.models:
        path = next((path for task in tasks for path in curator.store.paths(model, task.recording_id)), None)
        made = (path and provenance(path)) or {"source": "stored streams", "revision": None}
        models[model.name] = {"source": made["source"], "revision": made["revision"]}
    info = {"method": curator.method, "parameters": curator.parameters, "models": dict(sorted(models.items()))}
    return (
        info | {"ensemble": [model.name for model in curator.models]} | ({"asr_checked": True} if curator.judge else {})
    )
