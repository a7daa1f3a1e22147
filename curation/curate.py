"""`curate`: from transcripts and media to a release."""

from collections.abc import Mapping, Sequence

from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.align.registry import ALIGNERS, method_named
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.edits import Edits, read_edits
from childes_aligned.curation.clips.maker import CONFIGS, ClipMaker
from childes_aligned.curation.recognisers.capacity import models_to_run, workers_for
from childes_aligned.curation.recognisers.registry import Model, models_named
from childes_aligned.curation.recognisers.store import open_store
from childes_aligned.curation.release.corrected import refuse_input_folder, write_corrected
from childes_aligned.curation.release.curator import Curator
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.runner import ReleaseJob
from childes_aligned.curation.release.tasks import Task, plan_tasks
from childes_aligned.metadata.errors import UsageError, listing, warn
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.selection import Selection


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
    row = method_named(method)
    settings = settings or Settings()
    workers = Workers.of(jobs)
    destination = Destination.of(out, version, previous, children)
    if corrected is not None:
        refuse_input_folder(user_path(corrected), user_path(transcripts))
    if second_opinion and not row.takes_second_opinion:
        raise UsageError(f"The {method} method takes no second opinion.")
    maker = ClipMaker(tuple(configs), settings.clips or row.default_clips, Selection())
    tasks, skipped = plan_tasks(transcripts, media_root, maker.selection, table)
    if edits:
        tasks = _with_edits(tasks, read_edits(user_path(edits)))
    store, brought = open_store(streams, absolute(destination.folder), previous)
    ensemble = _ensemble(method, models, brought)
    curator = Curator(method, settings, maker, store, ensemble, Model.named(second_opinion) if second_opinion else None)
    running = [*models_to_run(ensemble, [task.recording_id for task in tasks], store), *curator.further_models]
    job = ReleaseJob(
        label="Curating",
        items=tasks,
        work=curator.work,
        info=lambda: curator.info(tasks),
        workload=Workload([task.media for task in tasks], runs_models=bool(running)),
        skipped=skipped,
    )

    def job_key() -> str:
        inputs = [(task.key, task.edits) for task in tasks]
        return digest(inputs, method, [model.name for model in ensemble], configs, curator.parameters)

    assembled = job.run_share(destination, workers_for(running, workers), job_key)
    if assembled is None:
        return None
    if corrected is not None:
        by_id = {task.recording_id: task for task in tasks}
        write_corrected(user_path(corrected), [(by_id[r.place.recording_id], r) for r in assembled.results])
    return assembled.release


def _with_edits(tasks: Sequence[Task], edits: Mapping[str, Edits]) -> list[Task]:
    if unknown := sorted(set(edits) - {task.recording_id for task in tasks}):
        warn(f"The edits name recordings that are not in this run:{listing(unknown)}")
    return [task._replace(edits=edits.get(task.recording_id, ())) for task in tasks]


def _ensemble(method: str, asked: Sequence[str] | str | None, brought: Sequence[str]) -> list[Model]:
    """The models that were asked for, or else those whose streams the user brought, or else the method's own."""
    row = ALIGNERS[method]
    names = asked or brought[: row.most_models] or row.default_models
    ensemble = models_named(names) if names else []
    if len(ensemble) > row.most_models:
        raise UsageError(f"The {method} method takes at most {row.most_models} model(s).")
    return ensemble
