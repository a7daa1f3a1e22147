"""What an audit is made of."""

from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from childes_aligned.metadata.records import Span

# Where each band of confidence starts. These are also the values of `min_confidence` that an audit can suggest.
CONFIDENCE_FLOORS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95)


class AuditVerdict(StrEnum):
    RIGHT = "right"  # the span holds the line, and both edges are within about 250 ms
    EDGE = "edge"  # it is mostly the line, but an edge is further off
    WRONG = "wrong"  # it is mostly something else
    UNSURE = "unsure"


ERROR_VERDICTS = (AuditVerdict.EDGE, AuditVerdict.WRONG)


class Stratum(NamedTuple):
    """The lines of one band of age and one band of confidence."""

    age_band: str
    confidence_floor: float | None  # None: the lines have no confidence
    lines: int


class SampledLine(NamedTuple):
    recording_id: str
    utterance_index: int
    span: Span
    stratum: int  # a position in the audit's strata
    verdict: AuditVerdict | None = None

    @property
    def is_error(self) -> bool:
        return self.verdict in ERROR_VERDICTS


class Audit(NamedTuple):
    key: str  # of the seed and of all the lines that could have been drawn
    seed: int
    version: str  # of the release that the sample was drawn from
    strata: tuple[Stratum, ...]
    sample: tuple[SampledLine, ...]  # in the order in which it is heard

    @property
    def population(self) -> int:
        return sum(stratum.lines for stratum in self.strata)

    @property
    def heard(self) -> list[SampledLine]:
        """The lines before the first that has no verdict. Only these are a random sample."""
        return list(takewhile(lambda line: line.verdict is not None, self.sample))
