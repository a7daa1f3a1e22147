"""BEACON's parameters. The values are the paper's."""

from dataclasses import dataclass

from childes_aligned.metadata.ranges import POSITIVE, SHARE, Range, check_settings


@dataclass(frozen=True)
class BeaconSettings:
    chunk_words: int = 100
    window_margin_words: int = 5
    candidates: int = 40
    max_wer: float = 0.75
    beam: int = 100
    similarity_weight: float = 0.5
    jump_cost_per_word: float = 0.0188
    jump_free_words: int = 5
    max_jump_cost: float = 3.0
    miss_cost: float = 1.1
    miss_cost_per_word: float = 0.02
    miss_max_words: int = 20
    edge_tolerance_ms: int = 500
    min_iou: float = 0.9
    centre_tolerance_ms: int = 500
    centre_tolerance_share: float = 0.25
    majority_share: float = 0.5  # the winning block must hold more than this share of the votes
    min_votes: int = 1
    trust_bullets: bool = False  # the rule of the paper's Figure 2: a bullet that any one model agrees with stands

    def __post_init__(self) -> None:
        counts = dict.fromkeys(["chunk_words", "beam", "min_votes"], POSITIVE)
        shares = dict.fromkeys(["min_iou", "majority_share"], SHARE)
        check_settings("beacon", self, {**counts, **shares, "candidates": Range(1, 10_000), "max_wer": Range(0, 10)})
