"""Exact, child-disjoint clips from TalkBank recordings.

from childes_aligned import load_dataset

clips = load_dataset("release", "general", media_root="media", split="train")
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# In a checkout this file stands beside its subpackages; in a wheel it is their `__init__.py`.
__path__ = [os.path.dirname(os.path.abspath(__file__))]  # noqa: PTH100, PTH120

if TYPE_CHECKING:
    from childes_aligned.builder.clips.filters import Filters as Filters
    from childes_aligned.builder.export.rebuilding import rebuild as rebuild
    from childes_aligned.builder.hf.fetching import open_release as open_release
    from childes_aligned.builder.hf.loading import load_dataset as load_dataset
    from childes_aligned.builder.hf.loading import open_clips as open_clips
    from childes_aligned.builder.media.check import check as check
    from childes_aligned.builder.media.verifying import verify as verify
    from childes_aligned.builder.parallel.workers import Workers as Workers
    from childes_aligned.curation.align.beacon.settings import BeaconSettings as BeaconSettings
    from childes_aligned.curation.align.joint.settings import JointSettings as JointSettings
    from childes_aligned.curation.align.settings import Settings as Settings
    from childes_aligned.curation.clips.settings import AsrSettings as AsrSettings
    from childes_aligned.curation.clips.settings import ClipSettings as ClipSettings
    from childes_aligned.curation.curate import curate as curate
    from childes_aligned.curation.demo import demo as demo
    from childes_aligned.curation.diff import diff as diff
    from childes_aligned.curation.evaluation.baselines import baselines as baselines
    from childes_aligned.curation.evaluation.comparing import evaluate as evaluate
    from childes_aligned.curation.evaluation.metric import BOUNDED_WER as BOUNDED_WER
    from childes_aligned.curation.evaluation.sweep import sweep as sweep
    from childes_aligned.curation.hub.pushing import push as push
    from childes_aligned.curation.import_release import import_release as import_release
    from childes_aligned.curation.keywords import keywords as keywords
    from childes_aligned.curation.locate.locating import locate as locate
    from childes_aligned.curation.merge import merge as merge
    from childes_aligned.curation.release.summary import summary as summary
    from childes_aligned.curation.report.server import report as report
    from childes_aligned.curation.training.collators import collator_for as collator_for
    from childes_aligned.curation.training.finetuning import finetune as finetune
    from childes_aligned.curation.training.settings import TrainingSettings as TrainingSettings
    from childes_aligned.curation.transcribe import transcribe as transcribe
    from childes_aligned.curation.write_back.exporting import export as export
    from childes_aligned.metadata.errors import ChildesAlignedError as ChildesAlignedError
    from childes_aligned.metadata.errors import ChildesAlignedWarning as ChildesAlignedWarning
    from childes_aligned.metadata.release.reading import Release as Release
    from childes_aligned.metadata.tables.cells import TableOptions as TableOptions
    from childes_aligned.metadata.version import __version__ as __version__

# Imported on first use, so that `--help` and worker processes start at once.
_MODULES = {
    "builder.parallel.workers": ("Workers",),
    "builder.export.rebuilding": ("rebuild",),
    "builder.media.check": ("check",),
    "builder.hf.loading": ("load_dataset", "open_clips"),
    "builder.hf.fetching": ("open_release",),
    "builder.clips.filters": ("Filters",),
    "builder.media.verifying": ("verify",),
    "curation.align.beacon.settings": ("BeaconSettings",),
    "curation.clips.settings": ("AsrSettings", "ClipSettings"),
    "curation.curate": ("curate",),
    "curation.demo": ("demo",),
    "curation.diff": ("diff",),
    "curation.merge": ("merge",),
    "curation.evaluation.comparing": ("evaluate",),
    "curation.evaluation.metric": ("BOUNDED_WER",),
    "curation.evaluation.sweep": ("sweep",),
    "curation.evaluation.baselines": ("baselines",),
    "curation.hub.pushing": ("push",),
    "curation.import_release": ("import_release",),
    "curation.align.joint.settings": ("JointSettings",),
    "curation.keywords": ("keywords",),
    "curation.align.settings": ("Settings",),
    "curation.locate.locating": ("locate",),
    "curation.report.server": ("report",),
    "curation.release.summary": ("summary",),
    "curation.training.collators": ("collator_for",),
    "curation.training.finetuning": ("finetune",),
    "curation.training.settings": ("TrainingSettings",),
    "curation.transcribe": ("transcribe",),
    "curation.write_back.exporting": ("export",),
    "metadata.errors": ("ChildesAlignedError", "ChildesAlignedWarning"),
    "metadata.release.reading": ("Release",),
    "metadata.tables.cells": ("TableOptions",),
    "metadata.version": ("__version__",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'childes_aligned' has no attribute {name!r}")
        return getattr(importlib.import_module(f"childes_aligned.{_HOMES[name]}"), name)
