"""Paths as users write them."""

import os
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]


def user_path(path: StrPath) -> Path:
    """A path as a user wrote it. Neither Python nor `--out=~/clips` in a shell expands the tilde."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's method raises on a name such as ~draft.csv)


def cache_folder(name: str) -> Path:
    root = os.environ.get("CHILDES_ALIGNED_CACHE") or platformdirs.user_cache_dir("childes-aligned")
    return user_path(root) / name


def absolute(path: StrPath) -> Path:
    """Without following links: the folder names that the user sees are the ones that count."""
    return Path(os.path.abspath(user_path(path)))  # noqa: PTH100
