"""`push`: a release becomes one commit and one tag of a Hub repository."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.compute as pc

from childes_aligned.builder.clips.rows import batches
from childes_aligned.builder.clips.unusable import OnFault, with_usable_media
from childes_aligned.builder.export.card_header import CARD, all_files
from childes_aligned.builder.export.formats.protocol import Written
from childes_aligned.builder.export.formats.registry import FORMATS
from childes_aligned.builder.export.formats.shard_files import data_files
from childes_aligned.builder.export.shards import SHARD_HOURS, plan_shards
from childes_aligned.builder.export.staging import Export
from childes_aligned.builder.hf.fetching import REPO_ID, open_release
from childes_aligned.builder.media.checking import find_media, inspect_all
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.hub.card import fill_card
from childes_aligned.curation.hub.contents import held_back, write_public_release
from childes_aligned.curation.hub.repository import MANIFEST, Repository, State
from childes_aligned.curation.release.changes import Change, changes, split_moves
from childes_aligned.metadata.errors import HubError, UsageError, listing, warn
from childes_aligned.metadata.records import SAMPLE_RATE
from childes_aligned.metadata.release.reading import FILES, Release
from childes_aligned.metadata.storage.digests import digest, file_digest
from childes_aligned.metadata.storage.files import WORK, locked, write_text
from childes_aligned.metadata.storage.paths import StrPath, cache_folder

_TAG = re.compile(r"(?!main$|[0-9a-f]{40}$|.*\.\.)[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


@dataclass(frozen=True)
class Push:
    """Exactly what leaves the machine, and what it changes."""

    repo: str
    tag: str
    access: str
    with_audio: bool
    files: dict[str, int]  # to send, with their sizes
    unchanged: int
    stale: list[str]
    withheld: list[str]
    since: str | None
    changes: list[Change]
    commit: str | None = None

    def __str__(self) -> str:
        lines = [
            f"{self.tag} of {self.repo} ({self.access})",
            f"Since {self.since}:" if self.since else "First version:",
        ]
        lines += [f"  {change}" for change in self.changes]
        what = (
            "CHILDREN'S VOICES, with the clips' times and text"
            if self.with_audio
            else "the clips' times and text, no audio"
        )
        lines.append(
            f"Leaving this machine: {what}; each child's id, age, sex and group; the times of the other lines."
        )
        lines += [f"  {size / 1e6:10.3f} MB  {name}" for name, size in self.files.items()]
        lines.append(f"{self.unchanged} shards are there already, and {len(self.stale)} are no longer needed.")
        if self.withheld:
            lines.append(f"Held back, with times only: {', '.join(self.withheld)}")
        return "\n".join(lines)


def push(
    release: StrPath | Release,
    repo: str,
    tag: str,
    *,
    permission: bool | Callable[[Push], bool] = False,
    media_root: StrPath | None = None,
    format: str = "arrow",
    gated: bool = False,
    dry_run: bool = False,
    shard_hours: float = SHARD_HOURS,
    jobs: int | None = None,
    token: str | None = None,
) -> Push:
    """Publish times and text or, given `media_root`, audio too. If it is interrupted, the same call finishes it.

    TalkBank's rules restrict uploads, so nothing is sent until `permission` is True, or is a function that returns
    True when shown what will go. A new repository is private or, with `gated`, listed but open only on approval.
    """
    if not REPO_ID.fullmatch(repo) or not _TAG.fullmatch(tag) or format not in ("arrow", "parquet"):
        raise UsageError("Give the repository as owner/name, a tag such as v1.0.0, and arrow or parquet as the format.")
    source, hub, with_audio = open_release(release, token=token), Repository(repo, token), media_root is not None
    if not source.configs:
        raise UsageError(f"{source.folder} has no clips to push.")
    state = hub.state()
    if with_audio and not gated:
        _require_closed(hub, state)
    last = hub.manifest(state.head) if state else {}
    earlier = hub.release(state.head) if state and last else None
    if earlier and (moves := split_moves(earlier, source)):
        raise HubError(
            f"{repo}: this would move children between splits. Make the release with --previous {repo}:{listing(moves)}"
        )
    folder = cache_folder("push") / digest(repo)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(folder):
        children = {row["child_id"]: row["split"] for row in earlier.children.to_pylist()} if earlier else {}
        public = write_public_release(source, folder, tag.removeprefix("v"), children)
        withheld = held_back(source)
        written = _write_shards(public, list(withheld), media_root, format, shard_hours, jobs)
        shards, corpora = all_files(data_files(written)), sorted(set(withheld.values()))
        write_text(folder / CARD, fill_card(public, repo, tag, data_files(written), with_audio, corpora))
        key = digest(tag, shards, [file_digest(folder / name) for name in (*FILES, CARD)])
        had_audio = with_audio or bool(last.get("audio_in_history"))
        names = [*shards, *FILES, CARD, MANIFEST]
        write_text(
            folder / MANIFEST,
            json.dumps({"tag": tag, "key": key, "audio_in_history": had_audio, "files": names}, indent=1),
        )

        tagged = state is not None and tag in hub.tags()
        if tagged and hub.manifest(tag).get("key") != key:
            raise HubError(f"{repo} already has a different {tag}, and a tag is never moved. Choose a new one.")
        done, there = tagged or last.get("key") == key, state.files if state else set()
        ours = there & set(last.get("files", ()))
        if foreign := sorted((there - ours) & {*FILES, CARD}):
            raise HubError(
                f"{repo} has its own {', '.join(foreign)}, which a push would replace. Rename or delete it first."
            )
        if had_audio and state and not state.is_closed and not gated:
            warn(f"{repo} is open to everyone and has audio in its history. Make it private now.")
        sending = [] if done else [name for name in names if name not in there or name not in shards]
        plan = Push(
            repo,
            tag,
            _access(state, gated),
            with_audio,
            {name: (folder / name).stat().st_size for name in sending},
            len(set(shards) - set(sending)),
            [] if done else sorted(ours - set(names)),
            corpora,
            last.get("tag"),
            changes(earlier, public),
        )
        if not dry_run:
            if (permission(plan) if callable(permission) else permission) is not True:
                raise UsageError(
                    "Nothing was sent. TalkBank's rules restrict uploads, of text too. If you have permission, say so "
                    "with --i-have-permission (permission=True)."
                )
            plan = replace(plan, commit=_send(hub, state, plan, folder, gated, tagged))
        _empty(folder)
    return plan


def _write_shards(
    release: Release, withheld: list[str], media_root: StrPath | None, format: str, shard_hours: float, jobs: int | None
) -> Written:
    if media_root is None:
        shards = plan_shards(release.clips, shard_hours)
        return [(shard, FORMATS[format].write(shard, batches(shard.clips), release.folder)) for shard in shards]
    clips = release.clips.filter(~pc.field("recording_id").isin(withheld)) if withheld else release.clips
    if not len(clips):
        raise UsageError("Every clip is of a held-back corpus, so there is no audio to push. Leave out --media-root.")
    media = inspect_all(find_media(release, clips, MediaRoot(media_root)), Workers(jobs))
    export = Export(release.folder, format, SAMPLE_RATE, shard_hours)
    clips = with_usable_media(clips, media, OnFault.ALWAYS_REFUSE)
    written, _ = export.cut(clips, media, OnFault.ALWAYS_REFUSE, Workers(jobs))
    export.publish(written, {})
    return written


def _send(hub: Repository, state: State | None, plan: Push, folder: Path, gated: bool, tagged: bool) -> str:
    if state is None:
        hub.create()
    if gated:
        # Only a repository that has never held anything is made visible.
        hub.gate(show=state is None)
    now = hub.state()
    if now is None or now.head != (state or now).head or (state is None and now.files - {".gitattributes"}):
        raise HubError(f"{hub.name} changed while this push was being prepared, and nothing was sent. Run it again.")
    commit = now.head
    if plan.files:
        if plan.with_audio:
            _require_closed(hub, now)
        additions = hub.upload(folder, list(plan.files))
        if plan.with_audio:
            _require_closed(hub, hub.state())  # the upload may have taken hours
        commit = hub.commit(additions, plan.stale, now.head, f"Release {plan.tag}", "\n".join(map(str, plan.changes)))
    if not tagged:
        hub.tag(plan.tag, commit)
    return commit


def _require_closed(hub: Repository, state: State | None) -> None:
    if state and not state.is_closed:
        raise HubError(
            f"{hub.name} is open to the public, and audio goes only where it is private or gated by manual approval. "
            "Make it private, pass --gated, or leave out --media-root."
        )


def _access(state: State | None, gated: bool) -> str:
    if state is None:
        return "a new repository, " + ("gated by manual approval" if gated else "private")
    return "private" if state.private else "gated by manual approval" if gated or state.is_closed else "PUBLIC"


def _empty(folder: Path) -> None:
    """No audio is left in the cache. After a failure it stays, so that the next try need not cut again."""
    for path in (*folder.glob("[!.]*"), *(folder / WORK).glob("[!l]*")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
