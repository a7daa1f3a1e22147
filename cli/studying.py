"""The commands that measure a release, train on it, or put it before a listener."""

import contextlib

import childes_aligned as api
from childes_aligned.cli import options
from childes_aligned.cli.options import Arguments, Commands, given
from childes_aligned.metadata.errors import UsageError

_TRAINING = {
    "steps": (int, "default: 4000"),
    "batch_size": (int, "clips on each rank (default: 16)"),
    "learning_rate": (float, "default: 2e-5"),
    "save_every_steps": (int, "default: 500"),
    "loader_workers": (int, "processes that cut clips for each rank (default: 0)"),
    "seed": (int, "default: 0"),
}


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "evaluate", _evaluate, "compare releases by hours, proxy WER and boundary error")
    parser.add_argument("releases", nargs="*", metavar="RELEASE")
    options.add_media_root(parser, required=False, text="your media, for the WER of a judge on the cut clips")
    parser.add_argument("--judge", metavar="MODEL", help="a recogniser that took no part (default: granite)")
    parser.add_argument("--truth", metavar="TABLE", help="true times: recording_id, utterance_index, start_ms, end_ms")
    parser.add_argument("--config", help="default: general")
    options.add_skip_missing(parser)
    options.add_jobs(parser)
    group = parser.add_argument_group("from stored streams")
    group.add_argument("--transcripts", metavar="FOLDER")
    group.add_argument("--streams", metavar="FOLDER")
    group.add_argument("--baselines", metavar="FOLDER", help="make each method's release here, and compare them too")
    group.add_argument("--batchalign", metavar="FOLDER", help="batchalign's output, as one more baseline")
    group.add_argument("--sweep", action="store_true", help="run BEACON with each subset of models and vote threshold")

    parser = options.command(commands, "finetune", _finetune, "train Whisper, Parakeet or Canary on the asr clips")
    options.add_release(parser)
    options.add_media_root(parser, required=False, text="your media; not needed if RELEASE is a folder of audio shards")
    parser.add_argument("--model", required=True, help="whisper, parakeet, canary, a Hub id or a folder")
    parser.add_argument("--out", required=True, metavar="FOLDER", help="for checkpoints, the model and results.json")
    parser.add_argument(
        "--test", type=options.pair, action="append", metavar="NAME=SET", help="an outside manifest or dataset"
    )
    parser.add_argument("--control", metavar="RELEASE", help="also train on equal hours of this release")
    for name, (kind, text) in _TRAINING.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=text)
    parser.add_argument("--freeze-encoder", action="store_true", help="train only the decoder, in far less memory")
    options.add_skip_missing(parser)

    parser = options.command(commands, "report", _report, "serve a local page to see the yield, listen and correct")
    options.add_release(parser)
    options.add_media_root(parser)
    parser.add_argument("--edits", metavar="FILE", help="where corrections are saved (default: edits.json)")
    parser.add_argument("--port", type=int, help="default: any free one")


def _evaluate(arguments: Arguments) -> int:
    stored = given(arguments, "transcripts", "media_root", "streams")
    if (arguments.baselines or arguments.sweep) and len(stored) < 3:
        raise UsageError("--baselines and --sweep need --transcripts, --media-root and --streams.")
    if not (arguments.releases or arguments.baselines or arguments.sweep):
        raise UsageError("Name at least one release, or ask for --baselines or --sweep.")
    releases = {name: name for name in arguments.releases}
    if arguments.baselines:
        releases |= api.baselines(**stored, out=arguments.baselines, **given(arguments, "batchalign", "jobs"))
    if releases:
        print(
            api.evaluate(releases, **given(arguments, "media_root", "truth", "judge", "config", "skip_missing", "jobs"))
        )
    if arguments.sweep:
        print(api.sweep(**stored, truth=arguments.truth))
    return 0


def _finetune(arguments: Arguments) -> int:
    chosen = given(arguments, "release", "model", "out", "media_root", "control", "skip_missing", "revision")
    settings = api.TrainingSettings(**given(arguments, *_TRAINING, "freeze_encoder"))
    for run, result in api.finetune(**chosen, test_sets=dict(arguments.test or []), settings=settings).items():
        print(f"Trained on {result['hours']} h of the {run}: WER lower by a mean {result['mean_reduction_pct']}%")
        for name, test in result["tests"].items():
            low, high = test["reduction_95_pct"]
            print(
                f"  {name}: {test['wer_before_pct']}% -> {test['wer_after_pct']}%, lower by {test['reduction_pct']}% "
                f"(95% interval {low} to {high}, over {test['resampled']})"
            )
    return 0


def _report(arguments: Arguments) -> int:
    with api.report(**given(arguments, "release", "media_root", "edits", "port", "revision")) as server:
        print(f"Open {server.url}\nEach edit is saved at once. Press Ctrl-C to stop.", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.wait()
    return 0
