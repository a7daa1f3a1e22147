"""The version numbers of releases."""

import re
from collections.abc import Iterable

FIRST_VERSION = "1.0.0"


def version_numbers(version: str) -> tuple[int, int, int]:
    """The first three numbers in a version, which may also be written as v2."""
    major, minor, patch, *_ = [*map(int, re.findall(r"\d{1,9}", version)), 0, 0, 0]
    return major, minor, patch


def next_version(earlier: Iterable[str]) -> str:
    major, minor, _ = max(map(version_numbers, earlier))
    return f"{major}.{minor + 1}.0"
