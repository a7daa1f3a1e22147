"""Checking the numbers that users set, before any work depends on them."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from childes_aligned.metadata.errors import UsageError


@dataclass(frozen=True)
class Range:
    """The finite numbers from `low` to `high`."""

    low: float = 0
    high: float = math.inf
    includes_low: bool = True

    def check(self, name: str, value: object, *, whole: bool = False) -> None:
        kind = numbers.Integral if whole else numbers.Real
        if isinstance(value, bool) or not isinstance(value, kind) or not self._holds(float(value)):
            raise UsageError(f"{name} must be a {'whole ' if whole else ''}number{self._bounds()}, not {value!r}.")

    def _holds(self, value: float) -> bool:
        above_low = value >= self.low if self.includes_low else value > self.low
        return math.isfinite(value) and above_low and value <= self.high

    def _bounds(self) -> str:
        bounds = []
        if math.isfinite(self.low):
            bounds.append(f"at least {self.low:,}" if self.includes_low else f"above {self.low:,}")
        if math.isfinite(self.high):
            bounds.append(f"at most {self.high:,}")
        return f" that is {' and '.join(bounds)}" if bounds else ""


NOT_NEGATIVE = Range()
POSITIVE = Range(includes_low=False)
SHARE = Range(0, 1)


def check_settings(group: str, settings: Any, ranges: Mapping[str, Range]) -> None:
    """Check each field of a settings record by its type. A number that `ranges` does not name must not be negative."""
    for field in fields(settings):
        name = f"{group}.{field.name}"
        value = getattr(settings, field.name)
        if field.type in (int, float):
            ranges.get(field.name, NOT_NEGATIVE).check(name, value, whole=field.type is int)
        elif field.type is bool and value not in (True, False):
            raise UsageError(f"{name} must be True or False, not {value!r}.")
