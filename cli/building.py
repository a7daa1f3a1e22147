"""The commands that take a release and media."""

from collections import Counter

import childes_aligned as api
from childes_aligned.cli import options
from childes_aligned.cli.options import Arguments, Commands, given


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "check", _check, "list media that are missing, faulty or another edit")
    options.add_release(parser)
    options.add_media_root(parser)
    parser.add_argument("--decode", action="store_true", help="also cut every clip, to find damage inside a file")
    options.add_jobs(parser)

    parser = options.command(commands, "rebuild", _rebuild, "cut a release's clips into a folder")
    options.add_release(parser)
    options.add_media_root(parser)
    parser.add_argument("--out", required=True, metavar="FOLDER", help="the folder for the clips")
    parser.add_argument("--config", dest="configs", type=options.names, metavar="A,B", help="default: all")
    parser.add_argument("--format", help="arrow (the default), parquet, wav, nemo, lhotse or webdataset")
    parser.add_argument("--sampling-rate", type=int, metavar="HZ", help="default: 16000")
    options.add_shard_hours(parser)
    options.add_skip_missing(parser)
    options.add_workers(parser)
    options.add_filters(parser)


def _check(arguments: Arguments) -> int:
    media = api.check(**given(arguments, "release", "media_root", "decode", "jobs", "revision"))
    for item in media:
        if item.detail:
            print(item)
    counts = Counter(item.status for item in media)
    print(f"{len(media):,} recordings: " + ", ".join(f"{count:,} {status}" for status, count in counts.most_common()))
    if counts["unverified"]:
        print("Unverified: long enough, but the release has no fingerprint to tell whether it is the same edit.")
    return 0 if all(item.usable for item in media) else 1


def _rebuild(arguments: Arguments) -> int:
    keys = ("release", "media_root", "out", "configs", "format", "sampling_rate", "shard_hours", "skip_missing")
    rebuilt = api.rebuild(
        **given(arguments, *keys, "revision"), filters=options.filters(arguments), jobs=options.workers(arguments)
    )
    print(rebuilt or options.SHARD_DONE)
    return 1 if rebuilt and any(item.status != "missing" for item in rebuilt.left_out) else 0
