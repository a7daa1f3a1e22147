"""`childes-aligned finetune`."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import Folder, Pairs, ReleaseName, Revision, SkipMissing, as_mapping


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class TrainingFlags:
    steps: int = 4000
    batch_size: int = 16
    """The clips in a step on each rank."""
    learning_rate: float = 2e-5
    save_every_steps: int = 500
    loader_workers: int = 0
    """The processes that cut clips for each rank."""
    seed: int = 0
    freeze_encoder: bool = False
    """Train only the decoder, in far less memory."""


_NO_TRAINING_FLAGS = TrainingFlags()


def finetune_command(
    release: ReleaseName,
    /,
    *,
    model: str,
    out: Folder,
    media_root: Folder | None = None,
    test: Pairs | None = None,
    control: Annotated[str | None, Parameter(metavar="RELEASE")] = None,
    training: TrainingFlags = _NO_TRAINING_FLAGS,
    skip_missing: SkipMissing = False,
    revision: Revision = None,
) -> int:
    """Train Whisper, Parakeet or Canary on the asr clips.

    Args:
        model: whisper, parakeet, canary, a Hub id or a folder.
        out: The folder for the checkpoints, the model and results.json.
        media_root: Your media. They are not needed if RELEASE is a folder of audio shards.
        test: A name for an outside test set, and its manifest or dataset. Repeat it for each set.
        control: Also train on equal hours of this release.
    """
    results = api.finetune(
        release,
        model,
        out,
        media_root=media_root,
        test_sets=as_mapping(test),
        control=control,
        settings=api.TrainingSettings(**vars(training)),
        skip_missing=skip_missing,
        revision=revision,
    )
    for run, result in results.items():
        print(f"Trained on {result['hours']} h of the {run}: WER lower by a mean {result['mean_reduction_pct']}%")
        for name, scores in result["tests"].items():
            low, high = scores["reduction_95_pct"]
            print(
                f"  {name}: {scores['wer_before_pct']}% -> {scores['wer_after_pct']}%, "
                f"lower by {scores['reduction_pct']}% (95% interval {low} to {high}, over {scores['resampled']})"
            )
    return 0
