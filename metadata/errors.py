"""The one exception family, and the one warning."""

import traceback
import warnings
from collections.abc import Sequence

from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.version import __version__

# Where a library's failures have no common base class, these are the ones that mean a mistake in the code.
PROGRAMMING_ERRORS = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError)


class ChildesAlignedError(Exception):
    """Anything that this package refuses. The message names the file, the cause and the next step."""


class UsageError(ChildesAlignedError, ValueError):
    """A wrong call."""


class InputError(ChildesAlignedError):
    """A transcript, table or word stream that cannot be read."""


class OutOfStepError(InputError):
    """A word stream that was made from another edit of the recording."""


class ReleaseError(ChildesAlignedError):
    """A release that is absent, incomplete or inconsistent."""


class MediaError(ChildesAlignedError):
    """A media file that cannot give the right clips. `status` is the word that `check` lists it under."""

    def __init__(self, message: str, status: MediaStatus = MediaStatus.DAMAGED) -> None:
        super().__init__(message)
        self.status = status


class ModelError(ChildesAlignedError):
    """A recogniser that cannot be loaded or run."""


class HubError(ChildesAlignedError):
    """A push that was refused or did not finish."""


class DefectError(ChildesAlignedError):
    """An exception that this package did not expect. It says nothing about the user's files."""

    @classmethod
    def of(cls, error: BaseException) -> "DefectError":
        """The traceback is kept as text, so that it survives the way from a worker process into a table."""
        trace = "".join(traceback.format_exception(error)).rstrip()
        return cls(
            f"unexpected {type(error).__name__}. This is a defect in childes-aligned {__version__}, and your files "
            f"may be sound. Please report it with this traceback.\n{trace}"
        )


class ChildesAlignedWarning(UserWarning):
    """Something that was left out, or could not be done as asked."""


def warn(message: str) -> None:
    warnings.warn(message, ChildesAlignedWarning, stacklevel=3)


def listing(lines: Sequence[str], most: int = 10) -> str:
    """Indented lines for a message, cut to a length that people read."""
    rest = [f"... and {len(lines) - most} more"] if len(lines) > most else []
    return "".join(f"\n  {line}" for line in [*lines[:most], *rest])


def clock(ms: float) -> str:
    """A place in a recording, as media players show it."""
    minutes, seconds = divmod(round(ms / 100) / 10, 60)
    return f"{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:04.1f}"
