"""`childes-aligned keywords`."""

from typing import Annotated, Literal

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import DestinationOptions, Jobs, MediaToFingerprint, Names
from childes_aligned.cli.printing import print_release


def keywords_command(
    transcripts: str,
    /,
    *,
    words: Names,
    destination: DestinationOptions,
    media_root: MediaToFingerprint = None,
    window: Literal["utterance", "last-second", "word"] | None = None,
    window_ms: int | None = None,
    times: Annotated[str | None, Parameter(metavar="RELEASE")] = None,
    model: str | None = None,
    jobs: Jobs = None,
) -> int:
    """Make a release of children saying given words.

    Args:
        transcripts: CHAT files in any language, as a folder or a zip.
        words: Words or phrases.
        window: What a clip spans. By default it is the word if there are word times, and otherwise the utterance.
        window_ms: The length of a last-second or word window. By default, 1000.
        times: Take the times of lines and words from this curated release.
        model: Take the times of words from this recogniser.
    """
    release = api.keywords(
        transcripts,
        words,
        media_root=media_root,
        window=window,
        window_ms=window_ms,
        times=times,
        model=model,
        jobs=jobs,
        **vars(destination),
    )
    return print_release(release)
