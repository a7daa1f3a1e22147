"""A split that is cut once into the `datasets` cache."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import datasets
import filelock
import pyarrow as pa

from childes_aligned.builder.clips.cutting import BlankClip, CutReport, Part, plan_parts, write_parts
from childes_aligned.builder.clips.rows import with_audio
from childes_aligned.builder.clips.tables import spans_by_recording, table_digest
from childes_aligned.builder.clips.unusable import OnFault, with_usable_media, without_blank_clips
from childes_aligned.builder.hf.dataset_builder import ChildesAligned
from childes_aligned.builder.media.checking import Media
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import write_text


def prepare(
    clips: pa.Table,
    media: Sequence[Media],
    info: datasets.DatasetInfo,
    split: str,
    *,
    on_fault: OnFault,
    workers: Workers,
    cache_dir: str | None,
) -> datasets.Dataset:
    parts = plan_parts(media, spans_by_recording(clips), info.features["audio"].sampling_rate)
    key = digest(table_digest(clips), [part.name for part in parts.values()], split)
    builder = ChildesAligned(split, info, key, cache_dir)
    parts_folder = Path(f"{builder.cache_dir}-parts")
    report_path = Path(f"{builder.cache_dir}-faults.json")
    parts_folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{parts_folder}.lock"):  # several ranks may ask at once
        cached = Path(builder.cache_dir, datasets.config.DATASET_INFO_FILENAME).exists() and report_path.exists()
        # Faults that only cutting shows are remembered, so that every call refuses them or warns of them.
        report = _read_report(report_path, parts) if cached else write_parts(parts.values(), parts_folder, workers)
        kept = without_blank_clips(with_usable_media(clips, report.media, on_fault), report.blank, on_fault)
        builder = ChildesAligned(split, info, key, cache_dir)  # another rank may have filled the cache meanwhile
        if not cached:
            _write_report(report_path, report)
            builder.tables = lambda: with_audio(kept, parts, parts_folder)
            builder.download_and_prepare()
            shutil.rmtree(parts_folder, ignore_errors=True)
    dataset = builder.as_dataset(split=split)
    dataset.info.version = info.version
    return dataset


def _write_report(path: Path, report: CutReport) -> None:
    faults = {item.recording_id: [item.status, item.detail] for item in report.media if not item.usable}
    write_text(path, json.dumps({"media": faults, "blank": report.blank}))


def _read_report(path: Path, parts: Mapping[str, Part]) -> CutReport:
    saved = json.loads(path.read_text(encoding="utf-8"))
    media = {name: part.media for name, part in parts.items()}
    for name, (status, detail) in saved["media"].items():
        media[name] = replace(media[name], status=MediaStatus(status), detail=detail)
    blank = [BlankClip(name, Span(*span), detail) for name, span, detail in saved["blank"]]
    return CutReport(list(media.values()), blank)
