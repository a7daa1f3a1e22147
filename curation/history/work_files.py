"""Reading and writing the JSON files that hold a listener's work."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.storage.files import atomic
from childes_aligned.metadata.storage.sources import Source

# What reading JSON of an unexpected shape can raise.
MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


@contextmanager
def reading(path: Path, kind: str, expected_format: str, max_bytes: int) -> Iterator[Any]:
    """Yield the file's content. Whatever the block finds wrong with it is reported as a fault of the file."""
    try:
        saved = json.loads(Source.of(path).read_text(max_bytes))
        if saved["format"] != expected_format:
            raise ValueError(f"its format is {saved['format']!r}")
        yield saved
    except MALFORMED as error:
        raise InputError(f"{path} is not a file of {kind} as the report page saves them: {cause_of(error)}.") from error


def cause_of(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at line {error.lineno} ({error.msg})"
    if isinstance(error, KeyError):
        return f"{error} is missing"
    return str(error)[:200]


def whole_number(value: Any) -> int:
    if isinstance(value, bool) or float(value) != int(value):
        raise ValueError(f"{value!r} is not a whole number")
    return int(value)


def write_durably(path: Path, text: str) -> None:
    """A listener's work cannot be made again, so it reaches the disk before it replaces the file."""
    with atomic(path.resolve()) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
