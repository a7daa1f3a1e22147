"""What several commands print at their end."""

import sys

import childes_aligned as api

SHARD_DONE = "This shard is done. When all are, run the same command with --finish in place of --shard."


def print_release(release: "api.Release | None") -> int:
    """Print a new release's summary, and its faults if it has any. Returns the exit status."""
    from childes_aligned.curation.release.summary import faults

    if release is None:
        print(SHARD_DONE)
        return 0
    print(api.summary(release))
    if problems := faults(release):
        print(problems, file=sys.stderr)
    return 1 if problems else 0
