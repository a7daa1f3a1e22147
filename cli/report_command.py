"""`childes-aligned report`."""

import contextlib

import childes_aligned as api
from childes_aligned.cli.options import File, MediaFolder, ReleaseName, Revision


def report_command(
    release: ReleaseName,
    /,
    *,
    media_root: MediaFolder,
    edits: File = "edits.json",
    port: int = 0,
    revision: Revision = None,
) -> int:
    """Serve a local page on which to see the yield, correct lines by ear, and audit the times.

    Args:
        edits: Where the corrections are saved.
        port: The port on this machine. With 0, it is the one that this file of edits had before, or any free one.
    """
    with api.report(release, media_root, edits=edits, port=port, revision=revision) as server:
        print(f"Open {server.url}\nEach edit is saved at once. Press Ctrl-C to stop.", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.wait()
    return 0
