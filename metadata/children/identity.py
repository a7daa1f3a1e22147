"""Which child is in a recording. Transcripts no longer carry names, so the path has to say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.children.groups import Groups
from childes_aligned.metadata.children.overrides import Overrides
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.records import Place

_AGE_STEM = re.compile(r"[01]\d[01]\d[0-3]\d[a-z]?\d?")
_STEM_NAME = re.compile(r"[a-z]{2,3}|[a-z]?\d+|.")
_NOT_A_CHILD = re.compile(
    r"0[a-z].*|\d{1,2}|(home|lab|school|mother|father|dinner|diary|audio|video|child(ren)?|interviews?|"
    r"session|visit|wave|part|year|age|time)[\W_]*\d*"
)


def identify(places: Iterable[Place], overrides: Mapping[str, str] | None = None) -> dict[str, tuple[str, ...]]:
    """The children of each recording, by recording id: from the overrides, a corpus's rule or the cautious guess."""
    children: dict[str, tuple[str, ...]] = {}
    corpora: dict[str, list[Place]] = defaultdict(list)
    patterns = Overrides(overrides or {})
    for place in places:
        if child := patterns.child_of(place):
            children[place.recording_id] = (child,)
        else:
            corpora[place.corpus.lower()].append(place)
    for members in corpora.values():
        name = min(place.corpus for place in members)
        for place, keys in zip(members, _by_rule(members) or _guess(members), strict=True):
            children[place.recording_id] = tuple(f"{name}/{key}" if key else name for key in keys)
    if patterns.unused:
        warn(f"These rows of the table of children match no recording: {', '.join(sorted(patterns.unused)[:10])}")
    return children


def child_of(children: Sequence[str], speaker: str | None, targets: Iterable[str] = ()) -> str:
    """The id of one target child, where a recording may have several."""
    by_name = {child.rpartition("/")[2].upper(): child for child in children}
    if speaker in (None, "CHI", "CH1"):
        named = set(targets)
        return next((child for name, child in by_name.items() if name not in named), children[0])
    return by_name.get(speaker) or f"{children[0]}/{speaker.lower()}"


def _below(place: Place) -> str:
    """The path below the corpus folder."""
    first, _, rest = place.path.lower().partition("/")
    return rest if place.collection or first == place.corpus.lower() else place.path.lower()


def _by_rule(places: Sequence[Place]) -> list[tuple[str, ...]] | None:
    if (corpus := known_corpus(places[0].corpus)) is None:
        return None
    matches = [corpus.child.match(_below(place)) for place in places]
    if not all(matches):  # not the layout that the rule describes: a stray file could be any of the children
        return [("",)] * len(places)
    return [tuple(key for key in match.groups() if key) or ("",) for match in matches if match]


def _guess(places: Sequence[Place]) -> list[tuple[str, ...]]:
    """Recordings are one child if they share a folder name or how their stem starts, or if no folder may be a child."""
    groups = Groups()
    firsts = []
    for place in places:
        *folders, stem = _below(place).split("/")
        names = [folder for folder in folders if not _NOT_A_CHILD.fullmatch(folder)]
        if not names:
            return [("",)] * len(places)
        start = None if _AGE_STEM.fullmatch(stem) else _STEM_NAME.match(stem)
        groups.join(*names, *([f"\U0010ffff{start[0]}"] if start else []))  # sorts last, so never names a group
        firsts.append(names[0])
    return [(groups.find(name),) for name in firsts]
