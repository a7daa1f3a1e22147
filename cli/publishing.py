"""The command that publishes a release."""

import sys

import childes_aligned as api
from childes_aligned.cli import options
from childes_aligned.cli.options import Arguments, Commands, given


def add_commands(commands: Commands) -> None:
    parser = options.command(commands, "push", _push, "publish a release on the Hugging Face Hub, as one tagged commit")
    parser.add_argument("release", metavar="RELEASE", help="a release's folder")
    parser.add_argument("--repo", required=True, metavar="OWNER/NAME", help="made private if it does not exist")
    parser.add_argument("--tag", required=True, help="the new version, such as v1.0.0; an existing tag is never moved")
    options.add_media_root(parser, required=False, text="also upload audio, to a private or gated repository only")
    parser.add_argument("--format", choices=["arrow", "parquet"], help="of the shards (default: arrow)")
    parser.add_argument("--gated", action="store_true", help="give access only on manual approval")
    parser.add_argument("--dry-run", action="store_true", help="list what would be sent and what has changed")
    parser.add_argument(
        "--i-have-permission", action="store_true", help="confirm, without the prompt, that you may upload this"
    )
    options.add_shard_hours(parser)
    options.add_jobs(parser)


def _push(arguments: Arguments) -> int:
    def permission(plan: object) -> bool:
        print(plan, flush=True)
        if arguments.i_have_permission or not sys.stdin.isatty():
            return bool(arguments.i_have_permission)
        try:
            answer = input("TalkBank's rules restrict uploads. Do you have permission to upload this? [yes/no] ")
        except EOFError:
            return False
        return answer.strip().lower() in ("y", "yes")

    keys = ("release", "repo", "tag", "media_root", "format", "gated", "dry_run", "shard_hours", "jobs")
    done = api.push(**given(arguments, *keys), permission=permission)
    print(f"{done}\nNothing was sent." if arguments.dry_run else f"{done.repo} has {done.tag}.")
    return 0
