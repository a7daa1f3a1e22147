"""`finetune`: train on a release's `asr` clips, and measure what that bought."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.filters import Filters
from childes_aligned.builder.clips.random_access import Clips, MediaClips
from childes_aligned.builder.clips.schedule import Schedule
from childes_aligned.builder.clips.tables import hours, in_order, of_configs, table_digest
from childes_aligned.builder.clips.unusable import OnFault, with_usable_media
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.hf.info import describe
from childes_aligned.builder.hf.loading import open_clips
from childes_aligned.builder.hf.streaming import stream
from childes_aligned.builder.media.checking import find_media, inspect_all
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.recognisers.registry import Model, family_of
from childes_aligned.curation.training.scoring import TestResult, TestSet, compare, listen, open_test_set
from childes_aligned.curation.training.settings import TrainingSettings
from childes_aligned.metadata.errors import UsageError, warn
from childes_aligned.metadata.extras import require_extras
from childes_aligned.metadata.records import SAMPLE_RATE, SPLITS
from childes_aligned.metadata.storage.files import WORK, locked, write_text
from childes_aligned.metadata.storage.paths import StrPath, user_path

TRAINED_FAMILIES = ("whisper", "parakeet_tdt", "canary")
UNSEEN = "unseen children"


class RunResult(TypedDict):
    """One trained model's entry in results.json."""

    hours: float
    tests: dict[str, TestResult]
    mean_reduction_pct: float
    losses: list[float]


def finetune(
    release: StrPath,
    model: str,
    out: StrPath,
    *,
    media_root: StrPath | None = None,
    test_sets: Mapping[str, str | Path | TestSet] | None = None,
    control: StrPath | None = None,
    settings: TrainingSettings | None = None,
    skip_missing: bool = False,
    revision: str | None = None,
    token: str | None = None,
) -> dict[str, RunResult]:
    """Fine-tune Whisper, Parakeet or Canary into `out/model`. The same call resumes from the last checkpoint.

    Returns, and saves as `out/results.json`, the WER before and after on the release's test split and on `test_sets`.
    `control` is another release, on equal hours of which a second copy of the model is trained the same way.
    """
    settings, base, folder = settings or TrainingSettings(), Model.named(model), user_path(out)
    require_extras("Training", ["training"])
    if base.source is None or family_of(base) not in TRAINED_FAMILIES:
        raise UsageError(f"{model} is not a Whisper, Parakeet-TDT or Canary model in the transformers format.")
    from childes_aligned.curation.training.loop import (
        make_accelerator,
        train,  # these import torch
    )

    accelerator = make_accelerator()
    short = Filters(max_duration_ms=settings.max_clip_ms)
    options: dict[str, Any] = {
        "media_root": media_root,
        "skip_missing": skip_missing,
        "sampling_rate": SAMPLE_RATE,
        "revision": revision,
        "token": token,
    }
    training = open_clips(release, "asr", split="train", filters=short, **options)
    unseen = open_clips(release, "asr", split="test", **options)
    tests = {UNSEEN: unseen, **{name: open_test_set(source) for name, source in (test_sets or {}).items()}}
    runs = {"": training}
    if control is not None:
        runs["control"] = _control_clips(control, media_root, short, training, unseen, skip_missing, settings.seed)
    plan = {
        "model": base.source,
        "settings": asdict(replace(settings, save_every_steps=1)),
        "ranks": accelerator.num_processes,
        "clips": {name: table_digest(clips.table) for name, clips in runs.items()},
    }
    with locked(folder, f"lock-{accelerator.process_index}"):
        if accelerator.is_main_process:
            _claim(folder, plan)
        accelerator.wait_for_everyone()
        schedule = Schedule(settings.seed, accelerator.process_index, accelerator.num_processes, settings.batch_size)
        losses = {}
        for name, clips in runs.items():
            rows = stream(clips, describe(clips.table, "asr", None, clips.rate), schedule, SPLITS[0], skip_missing)
            losses[name] = train(base, rows, folder / name, settings, accelerator)
        if not accelerator.is_main_process:
            return {}
        before = {name: listen(base, rows) for name, rows in tests.items()}
        results: dict[str, RunResult] = {}
        for run, clips in runs.items():
            tuned = Model.named(str(folder / run / "model"))
            scores = {name: compare(before[name], listen(tuned, rows)) for name, rows in tests.items()}
            results[run or "release"] = {
                "hours": round(hours(clips.table), 3),
                "tests": scores,
                "mean_reduction_pct": round(float(np.mean([s["reduction_pct"] for s in scores.values()])), 2),
                "losses": losses[run],
            }
        write_text(folder / "results.json", json.dumps(results, indent=1))
    return results


def _claim(folder: Path, plan: dict[str, Any]) -> None:
    record = folder / WORK / "finetune.json"
    if record.exists() and json.loads(record.read_text(encoding="utf-8")) != plan:
        raise UsageError(f"{folder} holds a run with another model, data or settings. Choose another folder.")
    if not record.exists() and any(folder.glob("[!.]*")):
        raise UsageError(f"{folder} is not empty. Choose another folder.")
    write_text(record, json.dumps(plan))


def _control_clips(
    control: StrPath,
    media_root: StrPath | None,
    filters: Filters,
    like: Clips,
    unseen: Clips,
    skip_missing: bool,
    seed: int,
) -> Clips:
    """A random sample of another release's clips: as many hours, and of the same children, whatever its own splits."""
    if media_root is None:
        raise UsageError("A control release needs media_root.")
    release = open_release(control)
    clips = filters.apply(of_configs(release.clips, ["asr"]))
    ours, tested = like.table, unseen.table
    clips = clips.filter(
        (
            pc.field("child_id").isin(pc.unique(ours["child_id"]))
            | pc.field("recording_id").isin(pc.unique(ours["recording_id"]))
        )
        & ~pc.field("recording_id").isin(pc.unique(tested["recording_id"]))
    )
    if not len(clips):
        raise UsageError(f"{control} has no asr clips of the children in the training split.")
    media = inspect_all(find_media(release, clips, MediaRoot(media_root)), Workers())
    clips = with_usable_media(clips, media, OnFault.of(skip_missing))
    clips = clips.take(pa.array(np.random.default_rng(seed).permutation(len(clips))))
    running = np.cumsum(pc.subtract(clips["end_ms"], clips["start_ms"]).to_numpy()) / 3_600_000
    if running[-1] < 0.98 * hours(ours):
        warn(f"The control has only {running[-1]:.2f} hours of these children, against {hours(ours):.2f}.")
    return MediaClips(in_order(clips[: int(np.searchsorted(running, hours(ours))) + 1]), media)
