"""Options that several commands share."""

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import childes_aligned as api

if TYPE_CHECKING:
    from childes_aligned.metadata.release.reading import Release

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Parser = argparse.ArgumentParser
Arguments = argparse.Namespace
TO_FINGERPRINT = "your media, to fingerprint them and drop silent clips"


def command(commands: Commands, name: str, handler: Callable[[Arguments], int], text: str) -> Parser:
    parser = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
    parser.set_defaults(handler=handler)
    return parser


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip(), value.strip()


def given(arguments: Arguments, *keys: str) -> dict[str, Any]:
    """The options that were typed, so that each default is written once, in the function that has it."""
    return {key: value for key in keys if (value := getattr(arguments, key)) is not None}


def add_release(parser: Parser) -> None:
    parser.add_argument("release", metavar="RELEASE", help="a release's folder, or a Hub repository as owner/name")
    parser.add_argument("--revision", metavar="TAG", help="the version of a Hub repository")


def add_media_root(parser: Parser, required: bool = True, text: str = "") -> None:
    text = text or "the folder of your own media, at any level of TalkBank's layout"
    parser.add_argument("--media-root", required=required, metavar="FOLDER", help=text)


def add_jobs(parser: Parser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")


def add_workers(parser: Parser) -> None:
    group = parser.add_argument_group("sharing out the work")
    group.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: as many as fit)")
    group.add_argument("--ray", metavar="ADDRESS", help="run on a Ray cluster: auto, local or host:port")
    group.add_argument("--shard", metavar="I/N", help="do only share I of N, counting from 0, as in a job array")
    group.add_argument("--finish", action="store_true", help="write the output, if every shard has run")


def workers(arguments: Arguments) -> "api.Workers":
    return api.Workers(**given(arguments, "jobs", "ray", "shard", "finish"))


def add_shard_hours(parser: Parser) -> None:
    parser.add_argument("--shard-hours", type=float, metavar="H", help="the mean audio in a shard (default: 8)")


def add_edits(parser: Parser) -> None:
    parser.add_argument("--edits", metavar="FILE", help="corrections saved from the page that `report` serves")


def add_skip_missing(parser: Parser) -> None:
    parser.add_argument(
        "--skip-missing", action="store_true", help="go on without missing or faulty media, naming them"
    )


def add_destination(parser: Parser) -> None:
    parser.add_argument("--out", required=True, metavar="RELEASE", help="the folder for the release")
    parser.add_argument("--previous", metavar="RELEASE", help="keep each child in the split that it has there")
    parser.add_argument("--children", metavar="TABLE", help="recording_id and child_id, to override the built-in rules")
    parser.add_argument("--dataset-version", dest="version", metavar="X.Y.Z", help="default: the one after --previous")


def destination(arguments: Arguments) -> dict[str, Any]:
    return given(arguments, "out", "previous", "children", "version")


def add_table(parser: Parser) -> None:
    parser.add_argument(
        "--column", type=pair, action="append", metavar="NAME=HEADING", help="name a table's column, as in start_ms=t0"
    )
    parser.add_argument("--time-unit", choices=["s", "ms"], help="the unit of a table's times")


def table(arguments: Arguments) -> "api.TableOptions":
    return api.TableOptions(dict(arguments.column or []), arguments.time_unit)


def add_filters(parser: Parser) -> None:
    group = parser.add_argument_group("filters")
    group.add_argument("--corpora", type=names, metavar="A,B", help="only these corpora")
    for bound in ("min", "max"):
        group.add_argument(f"--{bound}-age-months", type=float, metavar="N")
        group.add_argument(f"--{bound}-duration-ms", type=int, metavar="N")
    group.add_argument("--min-confidence", type=float, metavar="P")
    group.add_argument("--skip-overlap", action="store_true", help="leave out clips in which someone else speaks")


def filters(arguments: Arguments) -> "api.Filters":
    return api.Filters(**given(arguments, *api.Filters.__dataclass_fields__))


SHARD_DONE = "This shard is done. When all are, run the same command with --finish in place of --shard."


def finish(release: "Release | None") -> int:
    """Print a new release's summary, and its faults if it has any."""
    from childes_aligned.curation.release.summary import faults

    if release is None:
        print(SHARD_DONE)
        return 0
    print(api.summary(release))
    if problems := faults(release):
        print(problems, file=sys.stderr)
    return 1 if problems else 0
