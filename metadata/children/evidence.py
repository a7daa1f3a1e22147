"""What a transcript's header shows of its child, and whether several recordings can be of one child."""

import re
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.records import Place, Speaker

_DAYS_IN_MONTH = 30.4375
_AGE_SLACK_DAYS = 2  # people count the days of an age in slightly different ways
_BIRTH_SLACK_DAYS = 45  # implied birth dates further apart than this are not one child's
_SLIP_SHARE = 0.2  # this share of a child's headers may have a typing slip
_GENERIC_NAME = re.compile(
    r"(target|key|the)?[\W_]*(child|chi|kid|baby|boy|girl|subject|participant)?([\W_]*(un)?clear)?"
)


class Birth(NamedTuple):
    """The first and last day on which a child can have been born, as ordinals."""

    first: float
    last: float


class Sighting(NamedTuple):
    """A recording, as far as it shows who its children are."""

    place: Place
    children: Mapping[str, Speaker]  # by speaker code
    recorded: date | None = None

    @property
    def main_child(self) -> Speaker:
        return self.children.get("CHI") or next(iter(self.children.values()), Speaker())

    @property
    def months(self) -> float | None:
        return age_in_months(self.main_child.age)

    @property
    def name(self) -> str | None:
        return personal_name(self.main_child)

    @property
    def birth(self) -> Birth | None:
        """From the header's own birth date, or from the age at the date of the recording."""
        if (born := self.main_child.born) and not _is_placeholder(born):
            return Birth(born.toordinal(), born.toordinal())
        if self.recorded is None or self.months is None or _is_placeholder(self.recorded):
            return None
        last = self.recorded.toordinal() - self.months * _DAYS_IN_MONTH
        is_whole_months = self.months % 1 == 0
        return Birth(last - (_DAYS_IN_MONTH if is_whole_months else 0) - _AGE_SLACK_DAYS, last + _AGE_SLACK_DAYS)


def personal_name(speaker: Speaker) -> str | None:
    name = (speaker.name or "").casefold()
    return None if _GENERIC_NAME.fullmatch(name) else name


def are_several_children(sightings: Sequence[Sighting]) -> bool:
    """Whether the headers disagree in sex, name or birth date by more than the odd typing slip."""
    sexes = [sex for sighting in sightings if (sex := sighting.main_child.sex) in ("male", "female")]
    names = [name for sighting in sightings if (name := sighting.name)]
    births = [birth.last for sighting in sightings if (birth := sighting.birth)]
    usual_birth = statistics.median_low(births) if births else 0
    near_usual = [abs(birth - usual_birth) <= _BIRTH_SLACK_DAYS for birth in births]
    return _disagree(sexes) or _disagree(names) or near_usual.count(False) > _SLIP_SHARE * len(births)


def could_be_among(sighting: Sighting, child: Sequence[Sighting]) -> bool:
    """Whether a recording agrees with any one of a child's own."""
    return any(not are_several_children([sighting, own]) for own in child)


def _disagree(values: Sequence[str]) -> bool:
    commonest = max(Counter(values).values(), default=0)
    return len(values) - commonest > _SLIP_SHARE * len(values)


def _is_placeholder(day: date) -> bool:
    """Transcripts give the first of January where the day is unknown or hidden."""
    return (day.month, day.day) == (1, 1)
