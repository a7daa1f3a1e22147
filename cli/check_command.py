"""`childes-aligned check`."""

from collections import Counter

import childes_aligned as api
from childes_aligned.cli.options import Jobs, MediaFolder, ReleaseName, Revision
from childes_aligned.metadata.statuses import MediaStatus


def check_command(
    release: ReleaseName,
    /,
    *,
    media_root: MediaFolder,
    decode: bool = False,
    revision: Revision = None,
    jobs: Jobs = None,
) -> int:
    """List the media that are missing, faulty or another edit.

    Args:
        decode: Also cut every clip, to find damage inside a file.
    """
    media = api.check(release, media_root, decode=decode, jobs=jobs, revision=revision)
    for item in media:
        if item.detail:
            print(item)
    counts = Counter(item.status for item in media)
    print(f"{len(media):,} recordings: " + ", ".join(f"{count:,} {status}" for status, count in counts.most_common()))
    if counts[MediaStatus.UNVERIFIED]:
        print("Unverified: long enough, but the release has no fingerprint to tell whether it is the same edit.")
    return 0 if all(item.usable for item in media) else 1
