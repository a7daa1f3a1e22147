"""Finding a recording's file below the user's media root."""

import functools
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from childes_aligned.builder.audio.recording import refuse_stub
from childes_aligned.metadata.children.corpora import FILLER_FOLDERS, is_collection, known_corpus
from childes_aligned.metadata.errors import MediaError, UsageError
from childes_aligned.metadata.records import Place
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.paths import StrPath, absolute
from childes_aligned.metadata.storage.sources import walk

MEDIA_SUFFIXES = (".wav", ".flac", ".mp3", ".mp4", ".m4a", ".mov")  # in order of preference
_BANKS = {"childes": "childes", "phon": "phon", "phonbank": "phon"}


class MediaRoot:
    """Every media file below a folder. Stems repeat across children, so the folders must agree as well."""

    def __init__(self, root: StrPath) -> None:
        self.root = absolute(root)
        if not self.root.is_dir():
            raise UsageError(f"The media root {root} is not a folder.")
        self.files = sorted(walk(self.root, MEDIA_SUFFIXES))
        # A root given through a link also answers to the folder names of its target.
        self._roots = {_folders(self.root), _folders(self.root.resolve())}
        self._by_name: dict[tuple[str, ...], list[tuple[tuple[str, ...], Path]]] = defaultdict(list)
        for path in self.files:
            below = (*_folders(path.parent.relative_to(self.root)), path.stem.casefold())
            for parts in {(*above, *below) for above in self._roots}:
                self._by_name[parts[-2:]].append((parts, path))
            if len(below) == 1:
                self._by_name[below].append(((*_folders(self.root), *below), path))

    def __reduce__(self) -> tuple[Callable[[Path], "MediaRoot"], tuple[Path]]:
        """A worker lists the folder once, which is less than receiving the list with every task."""
        return _listed_once, (self.root,)

    def find(self, place: Place) -> Path:
        wanted = tuple(place.path.casefold().split("/"))
        full = _folders(Path(place.recording_id))
        scored: dict[int, dict[tuple[str, ...], list[Path]]] = defaultdict(lambda: defaultdict(list))
        for parts, path in self._by_name.get(wanted[-2:], []):
            if parts[-len(wanted) :] == wanted and _same_corpus(place, wanted, parts):
                scored[_agreement(full, parts)][_folders(path.parent)].append(path)
        if not scored:
            raise MediaError(f"no file {place.path}.mp3 (or .mp4, .wav, .flac) under {self.root}", MediaStatus.MISSING)
        folders = list(scored[max(scored)].values())
        if len({frozenset(path.resolve() for path in paths) for paths in folders}) > 1:
            names = " and ".join(str(paths[0]) for paths in folders[:3])
            raise MediaError(
                f"{names} fit equally well. Remove one, or give a deeper media root.", MediaStatus.AMBIGUOUS
            )
        return _preferred(folders[0])


@functools.lru_cache(maxsize=2)
def _listed_once(root: Path) -> MediaRoot:
    return MediaRoot(root)


def _folders(path: Path) -> tuple[str, ...]:
    names = (part.casefold() for part in path.parts if part != path.anchor)
    return tuple(_BANKS.get(name, name) for name in names if name not in FILLER_FOLDERS)


def _same_corpus(place: Place, wanted: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    above = parts[: -len(wanted)]
    if place.collection or wanted[0] == place.corpus.casefold():
        # Two collections can each have a corpus of the same name.
        return not (
            place.collection and above and is_collection(above[-1]) and above[-1] != place.collection.casefold()
        )
    # The transcript was not in a folder named for its corpus. The file must at least not be in another corpus.
    near = above[2:] if above[:1] in (("home",), ("users",)) else above  # /home/thomas is no corpus
    in_talkbank = any(map(is_collection, above)) or any(known_corpus(name) for name in near[-2:])
    return not in_talkbank or (len(wanted) > 1 and place.corpus.casefold() in above)


def _agreement(a: tuple[str, ...], b: tuple[str, ...]) -> int:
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
