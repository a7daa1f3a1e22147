"""`childes-aligned locate`."""

from typing import Annotated

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import DestinationOptions, File, Folder, Jobs, MediaFolder
from childes_aligned.cli.printing import print_release


def locate_command(
    clips: str,
    /,
    *,
    media_root: MediaFolder,
    destination: DestinationOptions,
    transcripts: Folder | None = None,
    hints: File | None = None,
    candidates: Annotated[str | None, Parameter(metavar="RELEASE")] = None,
    automatic: bool = False,
    jobs: Jobs = None,
) -> int:
    """Trace a folder of clips back to their recordings.

    Args:
        clips: A folder of audio files.
        transcripts: The transcripts, for the children's ages and the lines that hints name.
        hints: A table of clip, and any of recording_id, utterance_index, start_ms, end_ms and label.
        candidates: Look only where this release has clips.
        automatic: A program cut the clips, so none was edited by hand.
    """
    located = api.locate(
        clips,
        media_root,
        transcripts=transcripts,
        hints=hints,
        candidates=candidates,
        automatic=automatic,
        jobs=jobs,
        **vars(destination),
    )
    print(located)
    return print_release(located.release)
