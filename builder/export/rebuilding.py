"""`rebuild`: a release and the user's media become a folder of clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.audio.arrays import check_rate
from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.held_back import clips_with_text
from childes_aligned.builder.clips.tables import hours, of_configs, table_digest
from childes_aligned.builder.clips.unusable import OnFault, mention_manual_edits, require_work_done, with_usable_media
from childes_aligned.builder.clips.words import with_words
from childes_aligned.builder.export.contents import config_of, note_splits, other_configs_files
from childes_aligned.builder.export.formats.protocol import Output
from childes_aligned.builder.export.formats.registry import FORMATS
from childes_aligned.builder.export.shards import SHARD_HOURS
from childes_aligned.builder.export.staging import Export
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.checking import Media, find_media, inspect_all, longest_first
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.job_array import own_share, report_shard_faults
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import SAMPLE_RATE
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest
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
    words: bool = False,
    skip_missing: bool = False,
    sampling_rate: int = SAMPLE_RATE,
    shard_hours: float = SHARD_HOURS,
    jobs: int | Workers | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> Rebuilt | None:
    """Cut the clips into `out`. Run again, it does only what an interruption or a change left to do.

    `words` adds each clip's timed words and phones, which lhotse's cuts always have. One shard of a job returns None.
    """
    if format not in FORMATS:
        raise UsageError(f"No format {format!r}. There are: {', '.join(FORMATS)}.")
    check_rate(sampling_rate)
    workers = Workers.of(jobs)
    on_fault = OnFault.of(skip_missing)
    opened = open_release(release, revision, token)
    clips = (filters or Filters()).apply(of_configs(clips_with_text(opened), configs or opened.configs))
    if words or FORMATS[format].takes_words:
        clips = with_words(opened, clips, required=words)
    mention_manual_edits(opened)
    found = longest_first(find_media(opened, clips, MediaRoot(media_root)))
    output = Output(absolute(out), sampling_rate, opened.version)

    def job_key() -> str:
        return digest([item.state for item in found if item.usable], table_digest(clips), format, sampling_rate)

    with own_share(found, workers, output.folder, job_key) as own:
        export = Export(output.folder, format, sampling_rate, shard_hours)
        kept = other_configs_files(export.owned, clips, format)
        output = output._replace(other_configs={config for name in kept if (config := config_of(name))})
        media = inspect_all(own, workers)
        if not workers.shard:
            clips = with_usable_media(clips, media, on_fault)
            export.owned.refuse_foreign(export.format.make_index([], output))  # before hours of cutting
            written, media = export.cut(clips, media, on_fault, workers)
            export.publish(written, export.format.make_index(written, output), kept)
            note_splits(output.folder, clips)
            left_out = [item for item in media if not item.usable]
            return Rebuilt(output.folder, pa.concat_tables(shard.clips for shard, _ in written), left_out)
        media += export.cut_parts(clips, media, workers)
        require_work_done(media)
    faulty = [item for item in media if not item.usable and not (skip_missing and item.status == MediaStatus.MISSING)]
    report_shard_faults(workers, [str(item) for item in faulty])
    return None
