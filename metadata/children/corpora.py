"""TalkBank's layout: which corpus a file belongs to, and what is known about that corpus."""

import csv
import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Place

MAX_ID_LENGTH = 1000
FILLER_FOLDERS = frozenset({"0wav", "chat"})  # they sit in the path of a file without changing what it is
_COLLECTION = re.compile(
    r"eng-(na|uk|aae)|clinical(-\w+)?|biling|celtic|chinese|dutch(afrikaans)?|eastasian|french|frogs|german|"
    r"japanese|romance|scandinavian|slavic|spanish|xling",
    re.IGNORECASE,
)
_UNSAFE_ID = re.compile(r"[\x00-\x1f\\:]|(^|/)\.{0,2}(/|$)")


class Corpus(NamedTuple):
    name: str
    child: re.Pattern[str]  # matched on the lower-case path below the corpus; each group names a child
    times_only: bool


@functools.cache
def _table() -> dict[str, Corpus]:
    with Path(__file__).with_name("corpora.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {r["corpus"].lower(): Corpus(r["corpus"], re.compile(r["child"]), r["shared"] == "times only") for r in rows}


def known_corpus(name: str) -> Corpus | None:
    return _table().get(name.lower())


def is_collection(folder: str) -> bool:
    return _COLLECTION.fullmatch(folder) is not None


def is_safe_id(name: str) -> bool:
    """Whether the name, joined to a folder, stays inside it on every system."""
    return len(name) <= MAX_ID_LENGTH and not _UNSAFE_ID.search(name)


def place_of(recording_id: str, folders: Sequence[str] | None = None, declared: str | None = None) -> Place:
    """Place a recording by all the folders above it and the corpus that its header or table declares."""
    if not is_safe_id(recording_id):
        raise InputError(f"{recording_id[:200]!r} cannot be a recording id: it must be a plain relative path.")
    *own, stem = recording_id.split("/")
    above = [name for name in (own if folders is None else folders) if name.lower() not in FILLER_FOLDERS]
    declared = declared if declared and is_safe_id(declared) and "/" not in declared else None
    anchor = _corpus_folder(above, declared)
    if anchor is None:
        name = declared or (own[0] if own else "unknown")
        if corpus := known_corpus(name):
            # TalkBank's stems repeat, so one of its recordings is never placed by its stem alone.
            return Place(recording_id, corpus.name, "/".join([*(own or above[-1:] or [corpus.name]), stem]))
        return Place(recording_id, name, recording_id)
    corpus = known_corpus(above[anchor]) or known_corpus(declared or "")
    collection = above[anchor - 1] if anchor and is_collection(above[anchor - 1]) else None
    return Place(recording_id, corpus.name if corpus else above[anchor], "/".join([*above[anchor:], stem]), collection)


def _corpus_folder(folders: Sequence[str], declared: str | None) -> int | None:
    deepest_first = range(len(folders) - 1, -1, -1)
    named = [i for i in deepest_first if declared and folders[i].lower() == declared.lower()]
    collected = [i for i in deepest_first if i and is_collection(folders[i - 1])]
    # Exact case, and only when nothing is declared: /home/thomas is not the Thomas corpus.
    listed = [i for i, name in enumerate(folders) if (corpus := known_corpus(name)) and corpus.name == name]
    return next(iter(named + collected + ([] if declared else listed)), None)
