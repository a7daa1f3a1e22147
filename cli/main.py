"""Parsing, printing and exit status. Heavy modules are imported by the handler that needs them."""

import argparse
import sys
import warnings
from collections.abc import Sequence

from ..metadata.errors import ChildesAlignedError, ChildesAlignedWarning, UsageError
from ..metadata.version import __version__
from . import building, making, publishing, studying, tracing


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="childes-aligned",
        description="Turn long child-speech recordings into exact training clips, split by child.",
        epilog="Exit status: 0 done, 1 something failed or was left out for a fault, 2 wrong call.",
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in (making, building, publishing, studying, tracing):
        module.add_commands(commands)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.simplefilter("always", ChildesAlignedWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
        try:
            return int(arguments.handler(arguments))
        except (ChildesAlignedError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2 if isinstance(error, UsageError) else 1
        except KeyboardInterrupt:
            print("Interrupted. Run the same command again to go on.", file=sys.stderr)
            return 130
