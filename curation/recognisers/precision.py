"""The precision of a recogniser's arithmetic, which a stored stream records."""

import os
from enum import StrEnum

from childes_aligned.metadata.errors import UsageError

_VARIABLE = "CHILDES_ALIGNED_PRECISION"


class Precision(StrEnum):
    INT8 = "int8"
    BFLOAT16 = "bfloat16"
    FLOAT32 = "float32"


def requested_precision() -> Precision | None:
    """None leaves each model to run in the fastest precision that it and the machine have."""
    if not (name := os.environ.get(_VARIABLE)):
        return None
    if name not in (Precision.BFLOAT16, Precision.FLOAT32):
        raise UsageError(f"{_VARIABLE} is {name!r}. Set it to bfloat16 or float32, or unset it for the fastest.")
    return Precision(name)
