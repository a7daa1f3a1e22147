"""Turning an error into a row of `left_out`."""

from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, InputError, MediaError, OutOfStepError
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut


def failure(recording_id: str, error: ChildesAlignedError) -> LeftOut:
    if isinstance(error, MediaError):
        reason = Reason.of_media(error.status)
    elif isinstance(error, DefectError):
        reason = Reason.DEFECT
    elif isinstance(error, OutOfStepError):
        reason = Reason.STREAM_OUT_OF_STEP
    elif isinstance(error, InputError):
        reason = Reason.UNREADABLE
    else:
        reason = Reason.FAILED
    return LeftOut(recording_id, reason, str(error), fault=True)
