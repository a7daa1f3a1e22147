"""The parameters of a fine-tuning run."""

from dataclasses import dataclass

from childes_aligned.metadata.ranges import POSITIVE, SHARE, check_settings


@dataclass(frozen=True)
class TrainingSettings:
    steps: int = 4000
    batch_size: int = 16  # for each rank
    learning_rate: float = 2e-5
    warmup_share: float = 0.1
    max_clip_ms: int = 30_000
    save_every_steps: int = 500
    freeze_encoder: bool = False
    loader_workers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        positive = ["steps", "batch_size", "learning_rate", "max_clip_ms", "save_every_steps"]
        check_settings("training", self, {**dict.fromkeys(positive, POSITIVE), "warmup_share": SHARE})
