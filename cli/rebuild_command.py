"""`childes-aligned rebuild`."""

import childes_aligned as api
from childes_aligned.cli.options import (
    NO_FILTER_FLAGS,
    NO_WORKER_FLAGS,
    FilterFlags,
    Folder,
    MediaFolder,
    Names,
    ReleaseName,
    Revision,
    ShardHours,
    SkipMissing,
    WorkerFlags,
)
from childes_aligned.cli.printing import SHARD_DONE
from childes_aligned.metadata.statuses import MediaStatus


def rebuild_command(
    release: ReleaseName,
    /,
    *,
    media_root: MediaFolder,
    out: Folder,
    config: Names | None = None,
    format: str = "arrow",
    words: bool = False,
    sampling_rate: int = 16_000,
    shard_hours: ShardHours = 8.0,
    skip_missing: SkipMissing = False,
    revision: Revision = None,
    workers: WorkerFlags = NO_WORKER_FLAGS,
    filters: FilterFlags = NO_FILTER_FLAGS,
) -> int:
    """Cut a release's clips into a folder.

    Args:
        out: The folder for the clips.
        config: The configs to cut. By default, all of them.
        format: arrow, parquet, webdataset, wav, nemo or lhotse.
        words: Give each clip its timed words and phones. Cuts for lhotse always have them.
        sampling_rate: In hertz.
    """
    rebuilt = api.rebuild(
        release,
        media_root,
        out,
        configs=config,
        format=format,
        filters=filters.record(),
        words=words,
        skip_missing=skip_missing,
        sampling_rate=sampling_rate,
        shard_hours=shard_hours,
        jobs=workers.record(),
        revision=revision,
    )
    print(rebuilt or SHARD_DONE)
    return 1 if rebuilt and any(item.status != MediaStatus.MISSING for item in rebuilt.left_out) else 0
