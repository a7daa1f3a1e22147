"""`childes-aligned push`."""

import sys
from typing import Annotated, Literal

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import Folder, Jobs, ShardHours


def push_command(
    release: str,
    /,
    *,
    repo: Annotated[str, Parameter(metavar="OWNER/NAME")],
    tag: str,
    media_root: Folder | None = None,
    format: Literal["arrow", "parquet"] = "arrow",
    gated: bool = False,
    dry_run: bool = False,
    i_have_permission: bool = False,
    shard_hours: ShardHours = 8.0,
    jobs: Jobs = None,
) -> int:
    """Publish a release on the Hugging Face Hub, as one tagged commit.

    Args:
        release: A release's folder.
        repo: The repository. If it does not exist, it is created as a private one.
        tag: The new version, such as v1.0.0. An existing tag is never moved.
        media_root: Also upload audio, which goes only to a private or gated repository.
        format: The format of the shards.
        gated: Give access only on manual approval.
        dry_run: List what would be sent and what has changed, and send nothing.
        i_have_permission: Confirm, without the prompt, that you may upload this.
    """

    def permission(plan: object) -> bool:
        print(plan, flush=True)
        return i_have_permission or _confirmed_at_the_prompt()

    done = api.push(
        release,
        repo,
        tag,
        permission=permission,
        media_root=media_root,
        format=format,
        gated=gated,
        dry_run=dry_run,
        shard_hours=shard_hours,
        jobs=jobs,
    )
    print(f"{done}\nNothing was sent." if dry_run else f"{done.repo} has {done.tag}.")
    return 0


def _confirmed_at_the_prompt() -> bool:
    if not sys.stdin.isatty():
        return False
    try:
        answer = input("TalkBank's rules restrict uploads. Do you have permission to upload this? [yes/no] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")
