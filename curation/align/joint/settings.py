"""The joint aligner's settings. The weight of each kind of evidence is learnt, and is not a setting."""

from dataclasses import dataclass

from childes_aligned.metadata.ranges import SHARE, Range, check_settings


@dataclass(frozen=True)
class JointSettings:
    min_confidence: float = 0.35  # the probability that both of a line's edges are within 250 ms
    max_risk: float = 0.15  # the probability that a line's span is mostly not its own
    max_adult_risk: float = 0.2  # higher, because little of adults' overlapping talk can be placed as surely
    passes: int = 3  # each after the first uses what the one before learnt of the speakers and the bullets
    doubt_below: float = 0.6  # lines less sure than this go to the second opinion
    most_doubt_share: float = 0.3  # of the recording's length

    def __post_init__(self) -> None:
        shares = dict.fromkeys(
            ["min_confidence", "max_risk", "max_adult_risk", "doubt_below", "most_doubt_share"], SHARE
        )
        check_settings("joint", self, {**shares, "passes": Range(1, 20)})
