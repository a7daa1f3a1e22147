"""Placing a recording in its corpus, in a way that does not depend on where the user's folders lie."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from childes_aligned.metadata.children.corpora import is_collection, known_corpus
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Place

MAX_ID_LENGTH = 1000
UNKNOWN_CORPUS = "unknown"  # of a recording with no header and no folder to name one
_UNSAFE_ID = re.compile(r"[\x00-\x1f\\:]|(^|/)\.{0,2}(/|$)")


FILLER_FOLDERS = frozenset({"0wav", "chat"})  # TalkBank puts these in the path of a file without changing what it is
# Labs keep transcripts and media apart in folders with these names, which say nothing of the recording either.
KIND_FOLDERS = frozenset({"transcripts", "transcript", "cha", "media", "audio", "video", "recordings", "wav", "mp3"})
MEDIA_SUFFIXES = (  # in order of preference
    *(".wav", ".flac", ".aiff", ".aif", ".aifc", ".w64", ".caf", ".au", ".sph", ".mp3", ".mp4", ".m4a", ".mov", ".m4v"),
    *(".ogg", ".oga", ".opus", ".aac", ".wma", ".mp2", ".amr", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".wmv"),
    *(".mts", ".3gp", ".flv", ".ogv"),
)
HOME_FOLDERS = ("home", "users")
_BANKS = ("childes", "phon", "phonbank")


def is_safe_id(name: str) -> bool:
    """Whether the name, joined to a folder, stays inside it on every system."""
    return len(name) <= MAX_ID_LENGTH and not _UNSAFE_ID.search(name)


def comparable_name(name: str) -> str:
    """A name without the differences that file systems make: letter case, and how an accent is encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def without_media_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(MEDIA_SUFFIXES) else name


def place_of(recording_id: str, root_folders: Sequence[str] = (), declared: str | None = None) -> Place:
    """Place a recording by its path below the root, and by the corpus that its header or table declares.

    `root_folders` lead from the top of the disk to the root. They are the user's own business, and count only where
    the root lies inside a corpus's folder.
    """
    if not is_safe_id(recording_id):
        raise InputError(f"{recording_id[:200]!r} cannot be a recording id: it must be a plain relative path.")
    *folders, stem = unicodedata.normalize("NFC", recording_id).split("/")
    own = _telling(folders)
    above = _telling(unicodedata.normalize("NFC", name) for name in root_folders)
    declared = declared if declared and is_safe_id(declared) and "/" not in declared else None
    folders = [*above, *own]
    anchor = _corpus_folder(folders, len(above), declared)
    if anchor is None:
        if declared is None and not own:
            return Place(recording_id, UNKNOWN_CORPUS, stem)
        name, *below = [declared, *own] if declared else own
        name = corpus.name if (corpus := known_corpus(name)) else name
        return Place(recording_id, name, "/".join([name, *below, stem]))
    corpus = known_corpus(folders[anchor]) or known_corpus(declared or "")
    collection = folders[anchor - 1] if _is_in_collection(folders, anchor, len(above)) else None
    return Place(
        recording_id, corpus.name if corpus else folders[anchor], "/".join([*folders[anchor:], stem]), collection
    )


def _telling(folders: Iterable[str]) -> list[str]:
    return [name for name in folders if name.lower() not in FILLER_FOLDERS and name.lower() not in KIND_FOLDERS]


def _corpus_folder(folders: Sequence[str], first_own: int, declared: str | None) -> int | None:
    """Which of the folders is the corpus's. Those before `first_own` are the root and the folders above it."""
    deepest_first = range(len(folders) - 1, -1, -1)
    named = [i for i in deepest_first if declared and folders[i].lower() == declared.lower()]
    collected = [i for i in deepest_first if _is_in_collection(folders, i, first_own)]
    listed = [i for i, name in enumerate(folders) if (corpus := known_corpus(name)) and corpus.name == name]
    for i in named + collected + ([] if declared else listed):
        if i >= first_own or i in collected or _holds_the_root(folders, i, first_own, declared):
            return i
    return None


def _is_in_collection(folders: Sequence[str], i: int, first_own: int) -> bool:
    if i == 0 or not is_collection(folders[i - 1]):
        return False
    # Above the root, a folder called French or Clinical may well be the user's own.
    in_a_bank = i > 1 and folders[i - 2].lower() in _BANKS
    return i > first_own or in_a_bank or "-" in folders[i - 1]


def _holds_the_root(folders: Sequence[str], i: int, first_own: int, declared: str | None) -> bool:
    """Whether a folder above the root is the corpus's, and not one of the user's that has the same name."""
    corpus = known_corpus(folders[i])
    if folders[i] != (corpus.name if corpus else declared) or (i and folders[i - 1].lower() in HOME_FOLDERS):
        return False
    folders_below = len(folders) - 1 - i
    # Of another corpus's layout nothing is known, except that a child may have a folder.
    return folders_below <= (corpus.depth if corpus else 1)


def below_corpus(place: Place) -> str:
    """A recording's path below its corpus's folder."""
    return place.path.partition("/")[2] or place.path
