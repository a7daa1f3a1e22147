"""The commands for keyword sets and for clips that already exist."""

import childes_aligned as api
from childes_aligned.cli import options
from childes_aligned.cli.options import Arguments, Commands, given


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "keywords", _keywords, "make a release of children saying given words")
    parser.add_argument("transcripts", metavar="TRANSCRIPTS", help="CHAT files in any language: a folder or a zip")
    parser.add_argument("--words", required=True, type=options.names, metavar="A,B", help="words or phrases")
    options.add_destination(parser)
    options.add_media_root(parser, required=False, text=options.TO_FINGERPRINT)
    parser.add_argument(
        "--window", choices=["utterance", "last-second", "word"], help="default: word if there are word times"
    )
    parser.add_argument("--window-ms", type=int, metavar="N", help="the length of the last two (default: 1000)")
    parser.add_argument("--times", metavar="RELEASE", help="take line and word times from a curated release")
    parser.add_argument("--model", metavar="NAME", help="take word times from this recogniser")
    options.add_jobs(parser)

    parser = options.command(commands, "locate", _locate, "trace a folder of clips back to their recordings")
    parser.add_argument("clips", metavar="CLIPS", help="a folder of audio files")
    options.add_media_root(parser)
    options.add_destination(parser)
    parser.add_argument(
        "--transcripts", metavar="FOLDER", help="for the children's ages, and the lines that hints name"
    )
    parser.add_argument(
        "--hints", metavar="TABLE", help="clip, and any of recording_id, utterance_index, times and label"
    )
    parser.add_argument("--candidates", metavar="RELEASE", help="look only where this release has clips")
    parser.add_argument("--automatic", action="store_true", help="a program cut the clips, so none was edited by hand")
    options.add_jobs(parser)

    parser = options.command(commands, "verify", _verify, "compare a sample of built clips with fresh cuts")
    parser.add_argument("clips", metavar="CLIPS", help="what rebuild wrote as Arrow, or a Hub repository with audio")
    options.add_media_root(parser)
    parser.add_argument("--config", help="default: general")
    parser.add_argument("--sample", type=int, metavar="N", help="how many clips (default: 200)")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    parser.add_argument("--revision", metavar="TAG", help="the version of a Hub repository")


def _keywords(arguments: Arguments) -> int:
    chosen = given(arguments, "transcripts", "words", "media_root", "window", "window_ms", "times", "model", "jobs")
    return options.finish(api.keywords(**chosen, **options.destination(arguments)))


def _locate(arguments: Arguments) -> int:
    chosen = given(arguments, "clips", "media_root", "transcripts", "hints", "candidates", "automatic", "jobs")
    located = api.locate(**chosen, **options.destination(arguments))
    print(located)
    return options.finish(located.release)


def _verify(arguments: Arguments) -> int:
    verification = api.verify(**given(arguments, "clips", "media_root", "config", "sample", "seed", "revision"))
    print(verification)
    return 0 if verification.passed else 1
