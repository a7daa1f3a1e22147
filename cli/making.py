"""The commands that make a release."""

import childes_aligned as api

from . import options
from .options import Arguments, Commands, given


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "demo", _demo, "rebuild and load the built-in sample, and leave clips to play")
    parser.add_argument("--out", metavar="FOLDER", help="default: childes-aligned-demo")

    parser = options.command(commands, "import", _import, "make a release from existing bullets or a timestamps table")
    parser.add_argument("source", metavar="SOURCE", help="transcripts or tables: a file, a folder or a zip")
    options.add_destination(parser)
    options.add_media_root(parser, required=False, text="your media, to fingerprint them and drop silent clips")
    parser.add_argument(
        "--config", dest="configs", type=options.names, metavar="A,B", help="general (the default), asr"
    )
    options.add_table(parser)
    options.add_jobs(parser)


def _demo(arguments: Arguments) -> int:
    print(api.demo(**given(arguments, "out")))
    return 0


def _import(arguments: Arguments) -> int:
    chosen = given(arguments, "source", "media_root", "configs", "jobs") | options.destination(arguments)
    return options.finish(api.import_release(**chosen, table=options.table(arguments)))
