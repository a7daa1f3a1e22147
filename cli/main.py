"""The table of commands, and how a run ends. Each command imports its heavy modules only when it runs."""

import io
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FrameType

from cyclopts import App, CycloptsError, Parameter

from childes_aligned.cli.check_command import check_command
from childes_aligned.cli.curate_command import curate_command
from childes_aligned.cli.demo_command import demo_command
from childes_aligned.cli.diff_command import diff_command
from childes_aligned.cli.evaluate_command import evaluate_command
from childes_aligned.cli.export_command import export_command
from childes_aligned.cli.finetune_command import finetune_command
from childes_aligned.cli.import_command import import_command
from childes_aligned.cli.keywords_command import keywords_command
from childes_aligned.cli.locate_command import locate_command
from childes_aligned.cli.merge_command import merge_command
from childes_aligned.cli.push_command import push_command
from childes_aligned.cli.rebuild_command import rebuild_command
from childes_aligned.cli.report_command import report_command
from childes_aligned.cli.transcribe_command import transcribe_command
from childes_aligned.cli.verify_command import verify_command
from childes_aligned.metadata.errors import ChildesAlignedError, ChildesAlignedWarning, DefectError, UsageError
from childes_aligned.metadata.version import __version__

COMMANDS: dict[str, Callable[..., int]] = {
    "demo": demo_command,
    "import": import_command,
    "transcribe": transcribe_command,
    "curate": curate_command,
    "check": check_command,
    "rebuild": rebuild_command,
    "export": export_command,
    "merge": merge_command,
    "diff": diff_command,
    "push": push_command,
    "evaluate": evaluate_command,
    "finetune": finetune_command,
    "report": report_command,
    "keywords": keywords_command,
    "locate": locate_command,
    "verify": verify_command,
}


def make_app() -> App:
    app = App(
        name="childes-aligned",
        help="Turn long child-speech recordings into exact training clips, split by child.",
        help_epilogue="Exit status: 0 done, 1 something failed or was left out for a fault, 2 wrong call.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for position, (name, command) in enumerate(COMMANDS.items()):
        app.command(command, name=name, sort_key=position)
    return app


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal lacks
    with warnings.catch_warnings():
        warnings.simplefilter("always", ChildesAlignedWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
        try:
            return int(make_app()(argv) or 0)
        except CycloptsError as error:
            raise UsageError(f"{error} See --help.") from None
