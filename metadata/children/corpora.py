"""What is known of TalkBank's corpora and collections."""

import csv
import functools
import re
from pathlib import Path
from typing import NamedTuple

_COLLECTION = re.compile(
    r"eng-(na|uk|aae)|clinical(-\w+)?|biling|celtic|chinese|dutch(afrikaans)?|eastasian|french|frogs|german|"
    r"japanese|romance|scandinavian|slavic|spanish|xling",
    re.IGNORECASE,
)


class Corpus(NamedTuple):
    name: str
    child: re.Pattern[str]  # matched on the lower-case path below the corpus; each group names a child
    depth: int  # the most folders between the corpus's own and a recording
    times_only: bool  # its audio and text are never published


@functools.cache
def _table() -> dict[str, Corpus]:
    with Path(__file__).with_name("corpora.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        r["corpus"].lower(): Corpus(r["corpus"], re.compile(r["child"]), int(r["depth"]), r["shared"] == "times only")
        for r in rows
    }


def known_corpus(name: str) -> Corpus | None:
    return _table().get(name.lower())


def is_collection(folder: str) -> bool:
    return _COLLECTION.fullmatch(folder) is not None
