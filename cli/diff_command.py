"""`childes-aligned diff`."""

import childes_aligned as api
from childes_aligned.cli.options import File, ReleaseName, check_table_name


def diff_command(old: ReleaseName, new: ReleaseName, /, *, out: File | None = None) -> int:
    """List the clips that were added, removed, moved and reworded between two releases.

    Args:
        out: Save the whole list, as .csv, .tsv or .parquet.
    """
    if out:
        check_table_name(out)
    found = api.diff(old, new)
    print(found)
    if out:
        found.save(out)
    return 0
