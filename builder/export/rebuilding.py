"""`rebuild`: a release and the user's media become a folder of clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.arrays import check_rate
from childes_aligned.builder.clips.cutting import plan_parts, write_parts
from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.tables import hours, of_configs, spans_by_recording, table_digest
from childes_aligned.builder.clips.unusable import mention_manual_edits, require_work_done, with_usable_media
from childes_aligned.builder.export.formats.registry import FORMATS, Output
from childes_aligned.builder.export.shards import SHARD_HOURS
from childes_aligned.builder.export.staging import Export
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.checking import Media, find_media, inspect_all, longest_first
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.errors import MediaError, UsageError, listing
from childes_aligned.metadata.records import SAMPLE_RATE
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, locked
from childes_aligned.metadata.storage.paths import StrPath, absolute


@dataclass(frozen=True)
class Rebuilt:
    folder: Path
    clips: pa.Table
    left_out: list[Media]

    def __str__(self) -> str:
        configs = {name: of_configs(self.clips, [name]) for name in pc.unique(self.clips["config"]).to_pylist()}
        sizes = ", ".join(f"{len(clips):,} {name} clips ({hours(clips):.2f} h)" for name, clips in configs.items())
        return f"Wrote {sizes} to {self.folder}"


def rebuild(
    release: StrPath | Release,
    media_root: StrPath,
    out: StrPath,
    *,
    configs: Sequence[str] | None = None,
    format: str = "arrow",
    filters: Filters | None = None,
    skip_missing: bool = False,
    sampling_rate: int = SAMPLE_RATE,
    shard_hours: float = SHARD_HOURS,
    jobs: int | Workers | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> Rebuilt | None:
    """Cut the clips into `out`. Run again, it does only what an interruption or a change left to do.

    One shard of a job returns None.
    """
    if format not in FORMATS:
        raise UsageError(f"No format {format!r}. There are: {', '.join(FORMATS)}.")
    check_rate(sampling_rate)
    opened, folder = open_release(release, revision, token), absolute(out)
    clips = (filters or Filters()).apply(of_configs(opened.clips, configs or opened.configs))
    mention_manual_edits(opened)
    workers = Workers.of(jobs)
    media = longest_first(find_media(opened, clips, MediaRoot(media_root)))
    job = (
        digest([item.state for item in media if item.usable], table_digest(clips), format, sampling_rate)
        if workers.shard or workers.finish
        else ""
    )
    workers.require_all_done(folder, job)
    media = inspect_all(workers.share(media), workers.pool())
    if workers.shard:
        parts = plan_parts(media, spans_by_recording(clips), sampling_rate, FORMATS[format].container)
        with locked(folder, workers.lock):
            media += write_parts(parts.values(), folder / WORK / "parts", workers.pool()).media
        require_work_done(media)
        workers.mark_done(folder, job)
        if faults := [
            str(item) for item in media if not item.usable and not (skip_missing and item.status == "missing")
        ]:
            raise MediaError(f"Shard {workers.shard} is done, but for these recordings:{listing(faults)}")
        return None
    clips = with_usable_media(clips, media, skip_missing)
    with locked(folder):
        about = Output(folder, sampling_rate, opened.version)
        export = Export(folder, format, sampling_rate, shard_hours)
        export.owned.refuse_foreign(export.format.listing([], about))  # before hours of cutting
        written, media = export.cut(clips, media, skip_missing, workers.pool())
        export.publish(written, export.format.listing(written, about))
    return Rebuilt(folder, pa.concat_tables(shard.clips for shard, _ in written), [m for m in media if not m.usable])
