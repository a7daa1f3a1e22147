"""The commands that make a release."""

import sys
from dataclasses import fields, replace
from typing import Any

import childes_aligned as api
from childes_aligned.cli import options
from childes_aligned.cli.options import Arguments, Commands, Parser, given
from childes_aligned.metadata.errors import UsageError

_METHODS = ["joint", "beacon"]
_MODEL_HELP = "parakeet, canary, whisper, wav2vec2, qwen3, whisperx, nemo-parakeet, nemo-canary, a Hub id or a folder"


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "demo", _demo, "rebuild and load the built-in sample, and leave clips to play")
    parser.add_argument("--out", metavar="FOLDER", help="default: childes-aligned-demo")
    parser.add_argument(
        "--curate",
        dest="method",
        nargs="?",
        const="joint",
        choices=_METHODS,
        help="first time the sample with small models",
    )

    parser = options.command(commands, "import", _import, "make a release from existing bullets or a timestamps table")
    parser.add_argument("source", metavar="SOURCE", help="transcripts or tables: a file, a folder or a zip")
    options.add_destination(parser)
    options.add_media_root(parser, required=False, text=options.TO_FINGERPRINT)
    parser.add_argument(
        "--config", dest="configs", type=options.names, metavar="A,B", help="general (the default), asr"
    )
    options.add_edits(parser)
    options.add_table(parser)
    options.add_jobs(parser)

    parser = options.command(
        commands, "transcribe", _transcribe, "store one recogniser's timed words for each recording"
    )
    _add_inputs(parser)
    parser.add_argument("--model", required=True, metavar="NAME", help=_MODEL_HELP)
    parser.add_argument("--streams", required=True, metavar="FOLDER", help="where to write <model>/<recording_id>.ctm")
    options.add_workers(parser)

    parser = options.command(
        commands, "curate", _curate, "time transcripts against their recordings, and make a release"
    )
    _add_inputs(parser)
    options.add_destination(parser)
    parser.add_argument("--method", choices=_METHODS, help="default: joint")
    parser.add_argument("--models", type=options.names, metavar="A,B", help=f"{_MODEL_HELP}; paper; or stored streams")
    parser.add_argument("--second-opinion", metavar="MODEL", help="a further model that hears only the doubtful lines")
    parser.add_argument("--streams", metavar="FOLDER", help="stored streams to use; a new folder is filled with them")
    parser.add_argument("--config", dest="configs", type=options.names, metavar="A,B", help="default: general,asr")
    parser.add_argument(
        "--set",
        type=options.pair,
        action="append",
        metavar="GROUP.NAME=VALUE",
        help="a parameter, as in beacon.beam=50",
    )
    parser.add_argument(
        "--corrected", metavar="FOLDER", help="also write transcripts with the new bullets, and TextGrids"
    )
    options.add_edits(parser)
    options.add_workers(parser)


def _add_inputs(parser: Parser) -> None:
    parser.add_argument(
        "transcripts", metavar="TRANSCRIPTS", help="CHAT files (a folder or zip), or a table of speaker and text"
    )
    options.add_media_root(parser)
    options.add_table(parser)


def _demo(arguments: Arguments) -> int:
    print(api.demo(**given(arguments, "out", "method")))
    return 0


def _import(arguments: Arguments) -> int:
    chosen = given(arguments, "source", "media_root", "configs", "edits", "jobs") | options.destination(arguments)
    return options.finish(api.import_release(**chosen, table=options.table(arguments)))


def _transcribe(arguments: Arguments) -> int:
    chosen = given(arguments, "transcripts", "media_root", "model", "streams")
    streams, left_out = api.transcribe(**chosen, table=options.table(arguments), jobs=options.workers(arguments))
    for row in left_out:
        print(f"{row.recording_id}: {row.reason}: {row.detail}", file=sys.stderr)
    print(f"{len(streams):,} streams in {arguments.streams}; {len(left_out):,} recordings left out")
    return 1 if any(row.fault for row in left_out) else 0


def _curate(arguments: Arguments) -> int:
    keys = (
        "transcripts",
        "media_root",
        "method",
        "models",
        "second_opinion",
        "streams",
        "configs",
        "edits",
        "corrected",
    )
    chosen = given(arguments, *keys) | options.destination(arguments)
    settings = _settings(arguments.method or "joint", arguments.set or [])
    return options.finish(
        api.curate(**chosen, settings=settings, table=options.table(arguments), jobs=options.workers(arguments))
    )


def _settings(method: str, changes: list[tuple[str, str]]) -> "api.Settings":
    from childes_aligned.curation.release.curator import default_clips

    settings = api.Settings(clips=default_clips(method))
    known = {f"{g}.{f.name}": f.default for g in ("clips", "asr", method) for f in fields(getattr(settings, g))}
    for name, text in changes:
        if name not in known:
            raise UsageError(f"No parameter {name!r}. With --method {method} there are: {', '.join(known)}.")
        group, key = name.split(".")
        settings = replace(
            settings, **{group: replace(getattr(settings, group), **{key: _value(name, text, known[name])})}
        )
    return settings


def _value(name: str, text: str, default: Any) -> Any:
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return text if default is None else type(default)(text)
    except (KeyError, ValueError):
        raise UsageError(f"{name} takes a value like {default}, not {text!r}.") from None
