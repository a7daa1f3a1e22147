"""`childes-aligned merge`."""

from typing import Annotated

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import Folder


def merge_command(
    *releases: str,
    out: Folder,
    version: Annotated[str | None, Parameter(name="--dataset-version", metavar="X.Y.Z")] = None,
) -> int:
    """Join releases that were made apart. It needs no media, and keeps every split.

    Args:
        releases: Folders, or Hub repositories as owner/name@tag. If several have a recording, the last one counts.
        out: The folder for the merged release.
        version: By default, the one after those of all the releases.
    """
    print(api.summary(api.merge(releases, out, version=version)))
    return 0
