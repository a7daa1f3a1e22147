"""CHAT ages, such as `2;03.04`."""

import functools
import re

_AGE = re.compile(r"\s*(\d{1,3});(?:(\d{1,2})(?:[.,;](\d{1,2})?)?)?\.?\s*")
_BAND_STARTS = (0, 24, 36, 48, 72, 108)
AGE_BANDS = ("under 2", "2", "3", "4 to 5", "6 to 8", "9 and over", "unknown")


@functools.lru_cache(maxsize=4096)
def age_in_months(age: str | None) -> float | None:
    if not age or not (match := _AGE.fullmatch(age)):
        return None
    years, months, days = (int(part or 0) for part in match.groups())
    return round(12 * years + months + min(days, 30) / 30.4375, 2)


def age_band(months: float | None) -> str:
    """The band, in years, by which splits are balanced and reports are broken down."""
    return AGE_BANDS[-1] if months is None else AGE_BANDS[sum(months >= start for start in _BAND_STARTS[1:])]
