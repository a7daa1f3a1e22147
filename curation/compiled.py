"""numba's compiler, with the types of the function that it wraps."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True)(function))
