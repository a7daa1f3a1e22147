"""Parsing, printing and exit status. Heavy modules are imported by the handler that needs them."""

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence
from types import FrameType

from childes_aligned.cli import building, making, publishing, studying, tracing
from childes_aligned.metadata.errors import ChildesAlignedError, ChildesAlignedWarning, DefectError, UsageError
from childes_aligned.metadata.version import __version__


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
    """Run one command, and return its exit status."""
    interrupted = False

    def note_interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    earlier_handler = signal.signal(signal.SIGINT, note_interrupt)
    try:
        return _run(argv)
    except (KeyboardInterrupt, Exception) as error:
        # A library that is interrupted while it loads may raise an error of its own in place of the interrupt.
        if interrupted or isinstance(error, KeyboardInterrupt):
            print("Interrupted. Run the same command again to go on.", file=sys.stderr)
            return 130
        expected = isinstance(error, ChildesAlignedError | OSError)
        print(f"error: {error if expected else DefectError.of(error)}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    finally:
        signal.signal(signal.SIGINT, earlier_handler)


def _run(argv: Sequence[str] | None) -> int:
    arguments = parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.simplefilter("always", ChildesAlignedWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
        return int(arguments.handler(arguments))
