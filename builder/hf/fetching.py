"""Getting at a release, whether it is a folder or a repository on the Hub."""

import re
from collections.abc import Sequence
from pathlib import Path

from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.release.reading import FILES, Release
from childes_aligned.metadata.storage.paths import StrPath, user_path

REPO_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def open_release(release: StrPath | Release, revision: str | None = None, token: str | None = None) -> Release:
    """Open a folder, or fetch a Hub repository's tables (never its audio) and open those."""
    return release if isinstance(release, Release) else Release(fetch(release, FILES, revision, token))


def fetch(source: StrPath, names: Sequence[str], revision: str | None, token: str | None) -> Path:
    """A folder that holds those of the named files that the source has."""
    folder = user_path(source)
    if folder.exists():
        return folder
    if not isinstance(source, str) or not REPO_ID.fullmatch(source):
        raise ReleaseError(f"{source} does not exist. Give a release's folder, or a Hub repository as owner/name.")
    from huggingface_hub import snapshot_download  # slow to import, and a folder does not need it

    try:
        return Path(
            snapshot_download(source, repo_type="dataset", revision=revision, token=token, allow_patterns=list(names))
        )
    except (OSError, ValueError) as error:
        raise ReleaseError(f"{source} is not a folder, and could not be fetched from the Hub: {error}") from error
