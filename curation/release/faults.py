"""Turning an error into a row of `left_out`."""

from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, InputError, MediaError
from childes_aligned.metadata.records import LeftOut


def failure(recording_id: str, error: ChildesAlignedError) -> LeftOut:
    if isinstance(error, MediaError):
        return LeftOut(recording_id, f"media {error.status}", str(error), fault=True)
    if isinstance(error, DefectError):
        return LeftOut(recording_id, "defect", str(error), fault=True)
    return LeftOut(recording_id, "unreadable" if isinstance(error, InputError) else "failed", str(error), fault=True)
