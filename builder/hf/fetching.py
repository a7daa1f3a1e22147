"""Getting at a release, whether it is a folder or a repository on the Hub."""

import re
from collections.abc import Sequence
from pathlib import Path

from childes_aligned.metadata.errors import ReleaseError, UsageError
from childes_aligned.metadata.release.reading import Release, holds_release
from childes_aligned.metadata.release.schema import FILES
from childes_aligned.metadata.storage.paths import StrPath, user_path

REPO_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def open_release(release: StrPath | Release, revision: str | None = None, token: str | None = None) -> Release:
    """Open a folder, or fetch a Hub repository's tables (never its audio) and open those."""
    return release if isinstance(release, Release) else Release(fetch(release, FILES, revision, token))


def fetch(source: StrPath, names: Sequence[str], revision: str | None, token: str | None) -> Path:
    """A folder that holds those of the named files that the source has.

    The source is a folder or, if there is none of that name, a Hub repository as `owner/name` or `owner/name@tag`.
    """
    folder = user_path(source)
    repo, _, tag = str(source).partition("@")
    is_repo_id = isinstance(source, str) and REPO_ID.fullmatch(repo)
    if folder.exists() and (not is_repo_id or holds_release(folder) or any((folder / name).exists() for name in names)):
        return folder
    if not is_repo_id:
        raise ReleaseError(f"{source} does not exist. Give a release's folder, or a Hub repository as owner/name@tag.")
    if tag and revision not in (None, tag):
        raise UsageError(f"{source} names another version than the revision {revision}. Give only one.")
    return fetch_from_hub(repo, names, tag or revision, token)


def fetch_from_hub(source: str, names: Sequence[str], revision: str | None, token: str | None) -> Path:
    from huggingface_hub import snapshot_download  # slow to import, and a folder does not need it

    try:
        return Path(
            snapshot_download(source, repo_type="dataset", revision=revision, token=token, allow_patterns=list(names))
        )
    except (OSError, ValueError) as error:
        raise ReleaseError(
            f"{source} is not a release's folder, and could not be fetched from the Hub: {error}"
        ) from error
