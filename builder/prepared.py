"""A split cut once into the `datasets` cache."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import datasets
import filelock
import pyarrow as pa

from ..metadata.files import digest
from .checking import Media
from .dataset_builder import ChildesAligned
from .feature import features_of
from .parts import plan_parts, write_parts
from .rows import with_audio
from .selection import spans_by_recording, table_digest, with_usable_media


def prepare(
    clips: pa.Table,
    media: Sequence[Media],
    config: str,
    split: str,
    *,
    rate: int,
    skip_missing: bool,
    jobs: int | None,
    cache_dir: str | None,
) -> datasets.Dataset:
    parts = plan_parts(media, spans_by_recording(clips), rate)
    features = features_of(clips, rate)
    key = digest(table_digest(clips), [part.name for part in parts.values()], split)
    builder = ChildesAligned(split, features, config, key, cache_dir)
    folder = Path(f"{builder.cache_dir}-parts")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):  # several ranks may ask at once
        if not Path(builder.cache_dir, datasets.config.DATASET_INFO_FILENAME).exists():
            outcomes = write_parts(parts.values(), folder, jobs)
            cut = with_usable_media(clips, outcomes, skip_missing)
            builder.info.description = "\n".join(f"{m.recording_id}\t{m.detail}" for m in outcomes if not m.usable)
            builder.tables = lambda: with_audio(cut, parts, folder)
            builder.download_and_prepare()
            shutil.rmtree(folder, ignore_errors=True)
        else:
            # Damage that only cutting showed is reported each time, not just the first.
            builder = ChildesAligned(split, features, config, key, cache_dir)
            failed = dict(line.split("\t", 1) for line in builder.info.description.splitlines())
            marked = [
                replace(p.media, status="damaged", detail=failed[n]) if n in failed else p.media
                for n, p in parts.items()
            ]
            with_usable_media(clips, marked, skip_missing)
    dataset = builder.as_dataset(split=split)
    dataset.info.features["audio"] = features["audio"]
    return dataset
