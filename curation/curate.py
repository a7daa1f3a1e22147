"""`curate`: from transcripts and media to a release."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.align.registry import DEFAULT_METHOD, method_named
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.maker import CONFIGS, ClipMaker
from childes_aligned.curation.history.choices import resolve_selection, resolve_settings
from childes_aligned.curation.recognisers.capacity import models_to_run, workers_for
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.store import open_store
from childes_aligned.curation.release.curator import Curator
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.curation.release.ensemble import Ensemble
from childes_aligned.curation.release.runner import ReleaseJob
from childes_aligned.curation.release.tasks import plan_tasks
from childes_aligned.curation.write_back.exporting import OWN, export, refuse_input_folder
from childes_aligned.metadata.errors import UsageError, listing, warn
from childes_aligned.metadata.extras import require_extras
from childes_aligned.metadata.languages import ENGLISH
from childes_aligned.metadata.release.info import Choices, SettingValue
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.selection import Names


def curate(
    transcripts: StrPath,
    media_root: StrPath,
    out: StrPath,
    *,
    speakers: Names | None = None,
    languages: Names | None = None,
    method: str | None = None,
    models: Sequence[str] | str | None = None,
    second_opinion: str | None = None,
    phones: bool | None = None,
    streams: StrPath | None = None,
    configs: Sequence[str] | None = None,
    settings: Settings | Mapping[str, SettingValue] | None = None,
    previous: StrPath | None = None,
    fresh: bool = False,
    children: StrPath | None = None,
    version: str | None = None,
    edits: StrPath | None = None,
    corrected: StrPath | None = None,
    table: TableOptions | None = None,
    jobs: int | Workers | None = None,
) -> Release | None:
    """Time each transcript against its recording, and write a release. Run again, it redoes only what has changed.

    `speakers` and `languages` choose whose lines become clips: by default the target child's, in English.
    `phones` times the phones of English lines, and refines the edges of their words.
    `streams` names stored word streams, which are only read and, unless `models` is given, are the ensemble.
    `second_opinion` is a model that hears only the doubtful lines. `edits` is a file saved from the report page,
    or a folder of corrected files. `corrected` is a folder to `export` into. One shard of a job returns None.

    The release inherits from `previous`, and from the one in `out` unless `fresh` says to start anew. A method,
    models, configs and settings that are not given are the inherited ones, or else the defaults.
    """
    workers = Workers.of(jobs)
    destination = Destination.of(
        out, Kind.CURATED, previous=previous, fresh=fresh, version=version, children=children, edits=edits
    )
    if corrected is not None:
        refuse_input_folder(user_path(corrected), user_path(transcripts))
    choices, selection = resolve_selection(destination.choices, speakers, languages)
    choices = _choose(choices, method, models, second_opinion, configs)
    method = choices.method or DEFAULT_METHOD
    row = method_named(method)
    if choices.second_opinion and not row.takes_second_opinion:
        raise UsageError(f"The {method} method takes no second opinion.")
    settings, chosen_settings = resolve_settings(method, settings, choices.settings)
    choices = replace(choices, settings=chosen_settings, phones=choices.phones if phones is None else phones)
    if choices.phones:
        require_extras("Timing phones", ["phones"])
        if not selection.has_language(ENGLISH.code):
            raise UsageError("Phones can be timed only in English, which is not among the chosen languages.")
    maker = ClipMaker(tuple(choices.configs or CONFIGS), settings.clips or row.default_clips, selection)
    tasks, skipped = plan_tasks(transcripts, media_root, maker.selection, table)
    store, brought = open_store(streams, absolute(destination.folder), previous)
    ensemble = Ensemble.of(method, choices.models, brought)
    second = Model.named(choices.second_opinion) if choices.second_opinion else None
    curator = Curator(method, settings, maker, store, ensemble, second, choices.phones)
    ensemble.require_languages(tasks, store, curator.further_models)
    heard = ensemble.recordings_by_model(tasks)
    running = [*models_to_run(heard, store), *curator.further_models]
    job = ReleaseJob(
        label="Curating",
        items=tasks,
        work=curator.work,
        info=lambda: replace(curator.info(tasks), choices=choices),
        workload=Workload([task.media for task in tasks], runs_models=bool(running)),
        skipped=skipped,
    )

    def job_key() -> str:
        inputs = [task.key for task in tasks]
        return digest(inputs, method, [model.name for model in heard], maker, curator.parameters)

    assembled = job.run_share(destination, workers_for(running, workers), job_key)
    if assembled is None:
        return None
    if corrected is not None and assembled.results:
        exported = export(
            assembled.release, transcripts, corrected, formats=[OWN, "textgrid"], media_root=media_root, table=table
        )
        if exported.faults:
            warn(f"These transcripts have no corrected copy:{listing(exported.faults)}")
    return assembled.release


def _choose(
    inherited: Choices,
    method: str | None,
    models: Sequence[str] | str | None,
    second_opinion: str | None,
    configs: Sequence[str] | None,
) -> Choices:
    """The earlier version's models belong to its method."""
    if method not in (None, inherited.method):
        inherited = replace(inherited, method=method, models=None, second_opinion=None)
    return replace(
        inherited,
        method=inherited.method or DEFAULT_METHOD,
        models=(models.split(",") if isinstance(models, str) else models) or inherited.models,
        second_opinion=second_opinion or inherited.second_opinion,
        configs=configs or inherited.configs or CONFIGS,
    )
