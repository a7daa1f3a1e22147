"""`childes-aligned export`."""

import sys

import childes_aligned as api
from childes_aligned.cli.options import NO_TABLE_FLAGS, Folder, Names, ReleaseName, Revision, TableFlags, Transcripts
from childes_aligned.metadata.errors import listing


def export_command(
    release: ReleaseName,
    /,
    *,
    transcripts: Transcripts,
    out: Folder,
    format: Names | None = None,
    skip_words: bool = False,
    media_root: Folder | None = None,
    revision: Revision = None,
    table: TableFlags = NO_TABLE_FLAGS,
) -> int:
    """Write a release's times into copies of your transcripts, for CLAN, Praat and ELAN.

    Args:
        out: The folder for the copies.
        format: chat, textgrid, eaf, or own (the default) for each transcript's own format.
        skip_words: Write the times of lines alone, with no tiers of words or phones.
        media_root: Your media, so that a new ELAN file can link to its recording.
    """
    exported = api.export(
        release,
        transcripts,
        out,
        formats=format or "own",
        words=not skip_words,
        media_root=media_root,
        table=table.record(),
        revision=revision,
    )
    print(exported)
    if exported.faults:
        print(f"{len(exported.faults)} fault(s) in the input:{listing(exported.faults, 20)}", file=sys.stderr)
    return 1 if exported.faults else 0
