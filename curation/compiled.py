"""numba's compiler, with the types of the function that it wraps."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

from childes_aligned.metadata.storage.digests import digest

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """The function may call compiled functions of other files in its own folder.

    numba would go on using its cache after those had changed, so the name of the cache covers the whole folder.
    """
    function.__qualname__ += "_" + _folder_digest(Path(inspect.getfile(function)).parent)
    return cast(F, numba.njit(cache=True, nogil=True)(function))


@functools.cache
def _folder_digest(folder: Path) -> str:
    return digest(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))[:8]
