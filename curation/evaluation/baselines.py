"""The paper's other sources of times, each as a release to set beside the user's."""

from dataclasses import dataclass
from pathlib import Path

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.align.fasa import fasa
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.curate import curate
from childes_aligned.curation.evaluation.stored_streams import open_streams
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable_stream, context_of
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.curator import DEFAULT_MODELS
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.runner import sort_out
from childes_aligned.curation.release.summary import faults
from childes_aligned.curation.release.tasks import Plan, Task, plan_tasks
from childes_aligned.metadata.errors import ChildesAlignedError, warn
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import locked
from childes_aligned.metadata.storage.paths import StrPath, user_path

UNMERGED = ClipSettings(max_merged_ms=0, padding_ms=0, stop_at_others=False)


@dataclass(frozen=True)
class Baseline:
    """`name` is fasa, which works from one model's stream, or that of a source of bullets."""

    name: str
    model: Model
    store: StreamStore

    def release(self, plan: Plan, out: Path, jobs: int | None) -> Release:
        done = run_each(self._result, plan.tasks, jobs=jobs, label=self.name)
        outcomes = [failure(task.recording_id, r) if isinstance(r, ChildesAlignedError) else r for task, r in done]
        info = {
            "method": self.name,
            "parameters": {},
            "models": {},
            "ensemble": [self.model.name] * (self.name == "fasa"),
        }
        with locked(out):
            return assemble(*sort_out([*plan.skipped, *outcomes]), Destination.of(out, None, None, None), info)

    def _result(self, task: Task) -> Result:
        transcript = task.transcript
        with Recording(task.media) as recording:
            if self.name != "fasa":
                timings = own_bullets(transcript, recording.duration_ms)
            else:
                heard = Listener(task.recording_id, task.media, self.store).stream(self.model, recording.duration_ms)
                timings = fasa(transcript, comparable_stream(heard, context_of(transcript)))
            return ClipMaker(("general",), UNMERGED).result(transcript, Decision(timings), recording)


def baselines(
    transcripts: StrPath,
    media_root: StrPath,
    streams: StrPath,
    out: StrPath,
    *,
    batchalign: StrPath | None = None,
    jobs: int | None = None,
) -> dict[str, Release]:
    """The rows of the paper's Table II and the joint decoder, as releases below `out`, ready for `evaluate`.

    `batchalign` is a folder of the same transcripts as batchalign has timed them.
    """
    store, names = open_streams(streams, user_path(out))
    first = Model.named("parakeet" if "parakeet" in names else names[0])
    simple = {
        "own bullets": ("bullets", transcripts),
        "batchalign": ("batchalign", batchalign),
        "FASA-style": ("fasa", transcripts),
    }
    releases = {
        label: Baseline(name, first, store).release(plan_tasks(source, media_root, None), user_path(out) / name, jobs)
        for label, (name, source) in simple.items()
        if source is not None
    }
    ours = [name for name in DEFAULT_MODELS["joint"] if name in names]
    for label, folder, method, models, settings in (
        ("BEACON", "beacon", "beacon", names, Settings(clips=UNMERGED)),
        ("BEACON with merging", "beacon-merged", "beacon", names, None),
        ("joint", "joint", "joint", ours if len(ours) > 1 else names, None),
    ):
        options = {"method": method, "models": models, "streams": streams, "configs": ["general"], "settings": settings}
        release = curate(transcripts, media_root, user_path(out) / folder, **options, jobs=jobs)  # type: ignore[arg-type]
        assert release is not None
        releases[label] = release
    for label, release in releases.items():
        if problems := faults(release):
            warn(f"{label}: {problems}")
    return releases
