"""From an audit's verdicts to error rates with intervals, and to a suggested `min_confidence`."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from scipy.special import betaincinv

from childes_aligned.curation.audit.records import ERROR_VERDICTS, Audit, AuditVerdict, Stratum
from childes_aligned.metadata.children.ages import AGE_BANDS

TARGET_ERROR_RATE = 0.05  # what a suggested min_confidence aims at
LEAST_HEARD = 30  # of the lines that a suggested min_confidence keeps
_TAIL = 0.025  # on each side of a 95% interval


class Rate(NamedTuple):
    """A share of lines, with its 95% interval."""

    estimate: float
    low: float
    high: float


class Tally(NamedTuple):
    """What was heard of one stratum."""

    lines: int
    heard: int
    errors: int
    unsure: int


class Part(NamedTuple):
    """The figures of some of the strata."""

    lines: int
    heard: int
    errors: Rate | None  # None: no line has been judged


class Figures(NamedTuple):
    whole: Part
    unsure: int
    wrong: Rate | None  # the errors that are more than an edge
    by_age: dict[str, Part]
    by_min_confidence: dict[float, Part]  # of the lines that each value keeps
    suggested_min_confidence: float | None  # None: the lines have no confidence, or too few have been heard


def figures_of(audit: Audit) -> Figures:
    verdicts: list[Counter[AuditVerdict | None]] = [Counter() for _ in audit.strata]
    for line in audit.heard:
        verdicts[line.stratum][line.verdict] += 1

    def part(includes: Callable[[Stratum], bool], errors: Collection[AuditVerdict] = ERROR_VERDICTS) -> Part:
        tallies = [
            Tally(stratum.lines, own.total(), sum(own[verdict] for verdict in errors), own[AuditVerdict.UNSURE])
            for stratum, own in zip(audit.strata, verdicts, strict=True)
            if includes(stratum)
        ]
        return Part(sum(tally.lines for tally in tallies), sum(tally.heard for tally in tallies), rate_of(tallies))

    def of_age(band: str) -> Part:
        return part(lambda stratum: stratum.age_band == band)

    def kept_by(floor: float) -> Part:
        return part(lambda stratum: stratum.confidence_floor is not None and stratum.confidence_floor >= floor)

    ages = {stratum.age_band for stratum in audit.strata}
    floors = {stratum.confidence_floor for stratum in audit.strata if stratum.confidence_floor is not None}
    by_min_confidence = {floor: kept_by(floor) for floor in sorted(floors)}
    return Figures(
        whole=part(lambda _: True),
        unsure=sum(own[AuditVerdict.UNSURE] for own in verdicts),
        wrong=part(lambda _: True, [AuditVerdict.WRONG]).errors,
        by_age={band: of_age(band) for band in AGE_BANDS if band in ages},
        by_min_confidence=by_min_confidence,
        suggested_min_confidence=_suggestion(by_min_confidence),
    )


def rate_of(tallies: Sequence[Tally]) -> Rate | None:
    """The share of errors among all the lines of these strata.

    What is not known widens the interval. An unsure verdict, and every line of a stratum that has not been heard at
    all, count as right for its lower end and as errors for its upper end.
    """
    judged = [tally for tally in tallies if tally.heard > tally.unsure]
    if not judged:
        return None
    sampled = [tally for tally in tallies if tally.heard]
    sampled_share = sum(tally.lines for tally in sampled) / sum(tally.lines for tally in tallies)
    low, _ = _interval(sampled)
    _, high = _interval([tally._replace(errors=tally.errors + tally.unsure) for tally in sampled])
    low = sampled_share * low
    high = sampled_share * high + (1 - sampled_share)
    estimate = _weighted_share([tally._replace(heard=tally.heard - tally.unsure) for tally in judged])
    return Rate(estimate, min(low, estimate), max(high, estimate))


def _weighted_share(tallies: Sequence[Tally]) -> float:
    errors = sum(tally.lines * tally.errors / tally.heard for tally in tallies)
    return errors / sum(tally.lines for tally in tallies)


def _interval(tallies: Sequence[Tally]) -> tuple[float, float]:
    """Clopper and Pearson's interval, for the size of a simple random sample that would be as precise as this one."""
    share = _weighted_share(tallies)
    lines = sum(tally.lines for tally in tallies)
    # What each stratum adds to the variance of the share, for each unit of variance among its own lines.
    factors = [(tally.lines / lines) ** 2 * (1 - tally.heard / tally.lines) / tally.heard for tally in tallies]
    if not any(factors):
        return share, share  # every line was heard
    size = 1 / sum(factors)  # if errors are equally common in all the strata
    rates = [tally.errors / tally.heard for tally in tallies]
    if variance := sum(factor * rate * (1 - rate) for factor, rate in zip(factors, rates, strict=True)):
        size = min(size, share * (1 - share) / variance)
    errors = share * size
    low = betaincinv(errors, size - errors + 1, _TAIL) if share > 0 else 0
    high = betaincinv(errors + 1, size - errors, 1 - _TAIL) if share < 1 else 1
    return float(low), float(high)


def _suggestion(by_min_confidence: Mapping[float, Part]) -> float | None:
    """The lowest value that reaches the target or, if none does, the one that comes nearest."""
    all_lines = max((kept.lines for kept in by_min_confidence.values()), default=0)
    rates = {
        floor: kept.errors.estimate
        for floor, kept in by_min_confidence.items()
        if kept.errors is not None and kept.heard >= min(LEAST_HEARD, all_lines)
    }
    return min(rates, key=lambda floor: (max(rates[floor], TARGET_ERROR_RATE), floor), default=None)
