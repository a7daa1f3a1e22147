"""`childes-aligned check`."""

import shlex
from collections import Counter, defaultdict

import childes_aligned as api
from childes_aligned.cli.options import Jobs, MediaFolder, Names, ReleaseName, Revision
from childes_aligned.metadata.statuses import MediaStatus


def check_command(
    release: ReleaseName,
    /,
    *,
    media_root: MediaFolder,
    corpora: Names | None = None,
    decode: bool = False,
    revision: Revision = None,
    jobs: Jobs = None,
) -> int:
    """List the media that are missing, faulty or another edit, and sum up by corpus.

    Args:
        corpora: Check only these corpora.
        decode: Also cut every clip, to find damage inside a file.
    """
    media = api.check(release, media_root, corpora=corpora, decode=decode, jobs=jobs, revision=revision)
    by_corpus: dict[str, Counter[MediaStatus]] = defaultdict(Counter)
    for item in media:
        by_corpus[item.corpus][item.status] += 1
    absent = {corpus for corpus, own in by_corpus.items() if set(own) == {MediaStatus.MISSING}}
    held = sorted(by_corpus.keys() - absent)
    for item in media:
        if item.detail and not (held and item.corpus in absent):  # one line will do for a corpus that is not there
            print(item)
    if len(by_corpus) > 1:
        for corpus in (*held, *sorted(absent)):
            print(f"{corpus}: {_counted(by_corpus[corpus])}")
    counts = Counter(item.status for item in media)
    print(_counted(counts))
    if held and absent:
        print(f"To use only the corpora that you hold, give --corpora {shlex.quote(','.join(held))}")
    if counts[MediaStatus.UNVERIFIED]:
        print("Unverified: long enough, but the release has no fingerprint to tell whether it is the same edit.")
    return 0 if all(item.usable for item in media) else 1


def _counted(counts: Counter[MediaStatus]) -> str:
    return f"{counts.total():,} recordings: " + ", ".join(
        f"{count:,} {status}" for status, count in counts.most_common()
    )
