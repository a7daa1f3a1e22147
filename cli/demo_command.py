"""`childes-aligned demo`."""

from typing import Annotated

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import Folder


def demo_command(
    *,
    out: Folder = "childes-aligned-demo",
    curate: Annotated[list[str] | None, Parameter(consume_multiple=(0, 1), metavar="[METHOD]")] = None,
) -> int:
    """Rebuild and load the built-in sample, and leave clips to play.

    Args:
        out: The folder for the clips.
        curate: First time the sample with two small models, by the joint method or the one that you name.
    """
    method = None if curate is None else next(iter(curate), "joint")
    print(api.demo(out, method))
    return 0
