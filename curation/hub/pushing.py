"""`push`: a release becomes one commit and one tag of a Hub repository."""

import json
import re
import shutil
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from childes_aligned.builder.clips.held_back import held_back
from childes_aligned.builder.clips.rows import batches
from childes_aligned.builder.clips.tables import is_among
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
from childes_aligned.curation.audit.summary import audit_summary
from childes_aligned.curation.hub.card import describe_changes, fill_card
from childes_aligned.curation.hub.contents import write_public_release
from childes_aligned.curation.hub.plan import Push, access_of, audience_of, sample_of
from childes_aligned.curation.hub.repository import MANIFEST, Manifest, Repository, State
from childes_aligned.curation.release.changes import changes, split_moves
from childes_aligned.metadata.errors import HubError, UsageError, listing, warn
from childes_aligned.metadata.records import SAMPLE_RATE
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import FILES
from childes_aligned.metadata.storage.digests import digest, file_digest
from childes_aligned.metadata.storage.files import WORK, locked, write_text
from childes_aligned.metadata.storage.paths import StrPath, cache_folder

_HISTORY = "history.parquet"  # it takes in the repository's own, so it is no part of what makes two pushes the same
_TAG = re.compile(r"(?!main$|[0-9a-f]{40}$|.*\.\.)[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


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
    source = open_release(release, token=token)
    if not source.configs:
        raise UsageError(f"{source.folder} has no clips to push.")
    withheld = held_back(source)
    if not len(source.clips.filter(~is_among("recording_id", withheld))):
        raise UsageError(f"Every clip of {source.folder} is of a held-back corpus, so there is nothing to push.")
    with_audio = media_root is not None
    hub = Repository(repo, token)
    state = hub.state()
    if with_audio and not gated:
        _require_closed(hub, state)
    last = hub.manifest(state.head) if state else None
    earlier = hub.release(state.head) if state and last else None
    if earlier and (moves := split_moves(earlier, source)):
        raise HubError(
            f"{repo}: this would move children between splits. Make the release with --previous {repo}:{listing(moves)}"
        )

    folder = cache_folder("push") / digest(repo)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(folder):
        public = write_public_release(source, folder, tag.removeprefix("v"), earlier)
        files = data_files(_write_shards(public, withheld, media_root, format, shard_hours, jobs))
        shards = all_files(files)
        corpora = sorted(set(withheld.values()))
        changed = changes(earlier, public)
        card = partial(fill_card, public, repo, tag, files, with_audio, corpora, audit_summary(source))
        write_text(
            folder / CARD, card(describe_changes(earlier, public, last.tag, changed) if earlier and last else "")
        )
        manifest = Manifest(
            tag=tag,
            # What has changed depends on the repository's last version, which is this one once it is committed.
            key=digest(tag, shards, [file_digest(folder / name) for name in FILES if name != _HISTORY], card()),
            audio_in_history=with_audio or bool(last and last.audio_in_history),
            files=[*shards, *FILES, CARD, MANIFEST],
        )
        write_text(folder / MANIFEST, json.dumps(manifest._asdict(), indent=1))
        if manifest.audio_in_history and state and not state.is_closed and not gated:
            warn(f"{repo} is open to everyone and has audio in its history. Make it private now.")
        tagged = state is not None and _is_tagged_already(hub, manifest)
        is_committed = tagged or bool(last and last.key == manifest.key)
        there = state.files if state else set()
        ours = _our_files(repo, there, last)
        sending = [] if is_committed else [name for name in manifest.files if name not in there or name not in shards]
        plan = Push(
            repo=repo,
            tag=tag,
            access=access_of(state, gated),
            audience=audience_of(state, gated, hub.insiders()),
            with_audio=with_audio,
            sample=sample_of(public),
            files={name: (folder / name).stat().st_size for name in sending},
            unchanged=len(set(shards) - set(sending)),
            stale=[] if is_committed else sorted(ours - set(manifest.files)),
            withheld=corpora,
            since=last.tag if last else None,
            changes=changed,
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


def _is_tagged_already(hub: Repository, manifest: Manifest) -> bool:
    if manifest.tag not in hub.tags():
        return False
    theirs = hub.manifest(manifest.tag)
    if theirs is None or theirs.key != manifest.key:
        raise HubError(
            f"{hub.name} already has a different {manifest.tag}, and a tag is never moved. Choose a new one."
        )
    return True


def _our_files(repo: str, there: set[str], last: Manifest | None) -> set[str]:
    """The repository's files that a push wrote. No others are replaced."""
    ours = there & set(last.files if last else ())
    if foreign := sorted((there - ours) & {*FILES, CARD}):
        raise HubError(
            f"{repo} has its own {', '.join(foreign)}, which a push would replace. Rename or delete it first."
        )
    return ours


def _write_shards(
    release: Release,
    withheld: Collection[str],
    media_root: StrPath | None,
    format: str,
    shard_hours: float,
    jobs: int | None,
) -> Written:
    clips = release.clips.filter(~is_among("recording_id", withheld))
    if media_root is None:
        shards = plan_shards(clips, shard_hours)
        return [(shard, FORMATS[format].write(shard, batches(shard.clips), release.folder)) for shard in shards]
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


def _empty(folder: Path) -> None:
    """No audio is left in the cache. After a failure it stays, so that the next try need not cut again."""
    for path in (*folder.glob("[!.]*"), *(folder / WORK).glob("[!l]*")):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
