"""`baselines`: the paper's other sources of times, each as a release to set beside the user's."""

from collections.abc import Sequence
from typing import NamedTuple

from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.curate import curate
from childes_aligned.curation.evaluation.stored_streams import open_streams
from childes_aligned.curation.release.summary import faults
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path

UNMERGED = Settings(clips=ClipSettings(max_merged_ms=0, padding_ms=0, stop_at_others=False))


class _Baseline(NamedTuple):
    label: str
    folder: str
    transcripts: StrPath | None
    method: str
    models: Sequence[str]
    settings: Settings | None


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
    _, stored = open_streams(streams)
    best = "parakeet" if "parakeet" in stored else stored[0]
    releases = {}
    for baseline in (
        _Baseline("own bullets", "bullets", transcripts, "bullets", [], UNMERGED),
        _Baseline("batchalign", "batchalign", batchalign, "bullets", [], UNMERGED),
        _Baseline("FASA-style", "fasa", transcripts, "fasa", [best], UNMERGED),
        _Baseline("BEACON", "beacon", transcripts, "beacon", stored, UNMERGED),
        _Baseline("BEACON with merging", "beacon-merged", transcripts, "beacon", stored, None),
        _Baseline("joint", "joint", transcripts, "joint", stored, None),
    ):
        if baseline.transcripts is None:
            continue
        release = curate(
            baseline.transcripts,
            media_root,
            user_path(out) / baseline.folder,
            method=baseline.method,
            models=baseline.models,
            streams=streams,
            configs=["general"],
            settings=baseline.settings,
            fresh=True,
            jobs=jobs,
        )
        assert release is not None
        if problems := faults(release):
            warn(f"{baseline.label}: {problems}")
        releases[baseline.label] = release
    return releases
