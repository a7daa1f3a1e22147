"""Finding a recording's file below the user's media root."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import refuse_stub
from childes_aligned.metadata.children.corpora import is_collection, known_corpus
from childes_aligned.metadata.children.places import (
    FILLER_FOLDERS,
    HOME_FOLDERS,
    KIND_FOLDERS,
    MEDIA_SUFFIXES,
    comparable_name,
)
from childes_aligned.metadata.errors import MediaError, UsageError, listing
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.folders import list_files
from childes_aligned.metadata.storage.paths import StrPath, absolute

_BANKS = {"phonbank": "phon"}

Names = tuple[str, ...]


class _File(NamedTuple):
    path: Path
    names: Names  # its folders from the top of the disk, and its stem, less the folders that say nothing of it
    below_root: int  # how many of those names are below the root


class MediaRoot:
    """Every media file below a folder. Stems repeat across children, so the folders must agree as well."""

    def __init__(self, root: StrPath) -> None:
        self.root = absolute(root)
        if not self.root.is_dir():
            raise UsageError(f"The media root {root} is not a folder.")
        files, self._unreadable = list_files(self.root, MEDIA_SUFFIXES)
        self.files = sorted(files)
        # A root given through a link also answers to the folder names of its target.
        roots = {_telling(_names(self.root)), _telling(_names(self.root.resolve()))}
        self._by_ending: dict[Names, list[_File]] = defaultdict(list)
        for path in self.files:
            below = (*_telling(_names(path.parent.relative_to(self.root))), comparable_name(path.stem))
            for above in roots:
                file = _File(path, (*above, *below), len(below))
                self._by_ending[file.names[-2:]].append(file)
                if len(below) == 1:
                    self._by_ending[below].append(file)

    def __reduce__(self) -> tuple[Callable[[Path], "MediaRoot"], tuple[Path]]:
        """A worker lists the folder once, which is less than receiving the list with every task."""
        return _listed_once, (self.root,)

    def find(self, place: Place) -> Path:
        """The file that the transcript names or, if there is none, the one that has the transcript's own name."""
        *folders, stem = comparable_name(place.path).split("/")
        for name in (comparable_name(place.media), stem) if place.media else (stem,):
            if files := self._fitting(place, (*_telling(folders), name)):
                return _choose(place, files)
        wanted = "/".join([*place.path.split("/")[:-1], place.media]) if place.media else place.path
        causes = [f"{folder} cannot be read: {cause}" for folder, cause in self._unreadable.items()]
        unread = f". It may be in a folder that could not be searched:{listing(causes, 3)}" if causes else ""
        raise MediaError(f"no audio or video file {wanted} under {self.root}{unread}", MediaStatus.MISSING)

    def _fitting(self, place: Place, wanted: Names) -> list[Path]:
        """The files in the corpus's folder or, failing that, those that mirror its contents without that folder."""
        files = [file for file in self._ending_in(wanted) if not _is_in_another_collection(place, file, len(wanted))]
        has_corpus_folder = wanted[0] == comparable_name(place.corpus) or place.collection
        if not has_corpus_folder:
            files = [file for file in files if _is_outside_talkbank(file, len(wanted))]
        elif not files and len(wanted) > 1:
            inside = wanted[1:]
            # Where a corpus is TalkBank's, other corpora have the same folder names, so the root must be its mirror.
            is_talkbanks = place.collection or known_corpus(place.corpus)
            files = [
                file
                for file in self._ending_in(inside)
                if _is_outside_talkbank(file, len(inside)) and not (is_talkbanks and file.below_root > len(inside))
            ]
        return [file.path for file in files]

    def _ending_in(self, wanted: Names) -> list[_File]:
        return [file for file in self._by_ending.get(wanted[-2:], []) if file.names[-len(wanted) :] == wanted]


@functools.lru_cache(maxsize=2)
def _listed_once(root: Path) -> MediaRoot:
    return MediaRoot(root)


def _names(path: Path) -> Names:
    names = (comparable_name(part) for part in path.parts if part != path.anchor)
    return tuple(_BANKS.get(name, name) for name in names if name not in FILLER_FOLDERS)


def _telling(folders: Iterable[str]) -> Names:
    return tuple(name for name in folders if name not in KIND_FOLDERS)


def _is_in_another_collection(place: Place, file: _File, matched: int) -> bool:
    """Two collections can each have a corpus of the same name."""
    above = file.names[:-matched]
    return bool(place.collection and above and is_collection(above[-1]) and above[-1] != place.collection.casefold())


def _is_outside_talkbank(file: _File, matched: int) -> bool:
    """Whether the folders above the part that matched are not those of some corpus."""
    above = file.names[:-matched]
    if above[:1] and above[0] in HOME_FOLDERS:
        above = above[2:]  # /home/thomas is not the Thomas corpus
    in_a_collection = any(is_collection(name) and "-" in name for name in above)
    return not in_a_collection and not any(known_corpus(name) for name in above[-2:])


def _choose(place: Place, files: Sequence[Path]) -> Path:
    """Of the files that fit, those whose folders agree furthest with the transcript's must be in one folder."""
    own_folders = _names(Path(place.recording_id).parent)
    by_agreement: dict[int, dict[Names, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in files:
        folders = _names(path.parent)
        by_agreement[_shared_ending(own_folders, folders)][folders].append(path)
    best = list(by_agreement[max(by_agreement)].values())
    if len({frozenset(path.resolve() for path in paths) for paths in best}) > 1:
        names = " and ".join(str(paths[0]) for paths in best[:3])
        raise MediaError(f"{names} fit equally well. Remove one, or give a deeper media root.", MediaStatus.AMBIGUOUS)
    return _preferred(best[0])


def _shared_ending(a: Names, b: Names) -> int:
    pairs = list(zip(reversed(a), reversed(b), strict=False))
    return next((i for i, (x, y) in enumerate(pairs) if x != y), len(pairs))


def _preferred(paths: list[Path]) -> Path:
    """One folder's files of one stem are encodings of one recording. A failed download does not hide a good one."""
    ordered = sorted(paths, key=lambda path: (MEDIA_SUFFIXES.index(path.suffix.lower()), path))
    errors = []
    for path in ordered:
        try:
            refuse_stub(path)
        except MediaError as error:
            errors.append(error)
        else:
            return path
    raise errors[0]
