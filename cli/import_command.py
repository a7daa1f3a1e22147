"""`childes-aligned import`."""

import childes_aligned as api
from childes_aligned.cli.options import (
    NO_TABLE_FLAGS,
    DestinationOptions,
    EditsFile,
    Jobs,
    Languages,
    MediaToFingerprint,
    Names,
    Speakers,
    TableFlags,
)
from childes_aligned.cli.printing import print_release


def import_command(
    source: str,
    /,
    *,
    destination: DestinationOptions,
    media_root: MediaToFingerprint = None,
    speakers: Speakers = None,
    languages: Languages = None,
    config: Names | None = None,
    edits: EditsFile = None,
    table: TableFlags = NO_TABLE_FLAGS,
    jobs: Jobs = None,
) -> int:
    """Make a release from the transcripts' own times, or from a table of timestamps.

    Args:
        source: Transcripts or tables, as a file, a folder or a zip.
        config: general (the default), asr, or both.
    """
    release = api.import_release(
        source,
        media_root=media_root,
        speakers=speakers,
        languages=languages,
        configs=config,
        edits=edits,
        table=table.record(),
        jobs=jobs,
        **vars(destination),
    )
    return print_release(release)
