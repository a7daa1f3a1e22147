"""Which child is in each recording. Transcripts seldom carry names, so the path and the other headers have to say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.children.evidence import Sighting, could_be_among, personal_name
from childes_aligned.metadata.children.guessing import Grouping, guess_children
from childes_aligned.metadata.children.places import below_corpus, comparable_name

_MAIN_CODES = ("CHI", "CH1", "CHN", "CHF")  # the last two are LENA's codes for one child, near and far


class Basis(StrEnum):
    """How the children of a corpus were told apart."""

    RULE = "by the corpus's known layout"
    GUESS = "guessed from the paths and headers"
    NAMED = "as named in a table"


class Identity(NamedTuple):
    ids: dict[str, str]  # the child id of each target child's speaker code
    related: tuple[str, ...]  # further ids, of children who must be in the same split
    is_named: bool  # the user said who the child is

    def child_of(self, code: str) -> str:
        """A speaker who is no target child counts as the recording's first child."""
        return self.ids.get(code) or next(iter(self.ids.values()), self.related[0])


class Identified(NamedTuple):
    identities: dict[str, Identity]  # by recording id
    unknown: dict[str, str]  # the recordings whose child could be one of several, each with the reason
    bases: dict[str, Basis]  # by corpus


def identify(sightings: Iterable[Sighting], named: Mapping[str, str]) -> Identified:
    """`named` has the child id of each recording that the user has named one for."""
    corpora: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        corpora[comparable_name(sighting.place.corpus)].append(sighting)
    found = Identified({}, {}, {})
    for own in corpora.values():
        _identify_in_corpus(own, named, found)
    return found


def _identify_in_corpus(sightings: Sequence[Sighting], named: Mapping[str, str], found: Identified) -> None:
    corpus = min(sighting.place.corpus for sighting in sightings)
    by_rule = _by_rule(sightings)
    grouping = by_rule or guess_children(sightings)
    labels = {
        number: label
        for number, sighting in enumerate(sightings)
        if (label := named.get(sighting.place.recording_id) or sighting.main_child.child_id)
    }
    unnamed_basis = Basis.RULE if by_rule else Basis.GUESS
    found.bases[corpus] = Basis.NAMED if len(labels) == len(sightings) else unnamed_basis
    children, related = _with_labels(sightings, corpus, grouping, labels)
    recordings: dict[str, list[Sighting]] = defaultdict(list)
    for number, own in children.items():
        recordings[own[0]].append(sightings[number])
    for number, sighting in enumerate(sightings):
        name = sighting.place.recording_id
        if number not in children:
            candidates = related.pop(number, list(recordings))
            fitting = sorted(child for child in candidates if could_be_among(sighting, recordings[child]))
            if len(fitting) > 1:
                found.unknown[name] = (
                    f"its path and header do not show which child it is of: {', '.join(fitting[:5])}. "
                    "Move it into the child's folder, or name the child with --children."
                )
                continue
            children[number] = tuple(fitting) or (_child_id(corpus, below_corpus(sighting.place).lower()),)
        ties = [*children[number], *related.get(number, ())]
        if by_rule and name not in named:  # a table's own ids may be finer than the corpus's children
            ties += [_child_id(corpus, key) for key in by_rule.keys.get(number, ())]
        if number in grouping.families and number not in labels:
            ties.append(f"{corpus}/{grouping.families[number]}*")
        ids = _ids_by_code(sighting, children[number], is_overridden=name in named, codes_name_children=bool(by_rule))
        found.identities[name] = Identity(ids, tuple(dict.fromkeys(ties)), number in labels)


def _by_rule(sightings: Sequence[Sighting]) -> Grouping | None:
    """None unless the corpus is known, and is laid out as TalkBank has it."""
    corpus = known_corpus(sightings[0].place.corpus)
    if corpus is None:
        return None
    keys = {}
    for number, sighting in enumerate(sightings):
        if match := corpus.child.match(below_corpus(sighting.place).lower()):
            keys[number] = tuple(key for key in match.groups() if key) or ("",)
    return Grouping(keys) if keys else None


def _with_labels(
    sightings: Sequence[Sighting], corpus: str, grouping: Grouping, labels: Mapping[int, str]
) -> tuple[dict[int, tuple[str, ...]], dict[int, list[str]]]:
    """Each recording's children, and the named children whom its own may be.

    A name for one of a child's recordings holds for all of them. If a group has several names, its unnamed
    recordings get no child here.
    """
    labels_in_group: dict[str, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for number, label in labels.items():
        if number in grouping.keys:
            labels_in_group[grouping.keys[number][0]][label].append(sightings[number])
    children: dict[int, tuple[str, ...]] = {number: (label,) for number, label in labels.items()}
    related = {}
    for number, keys in grouping.keys.items():
        if number in labels:
            continue
        own_labels = labels_in_group[keys[0]]
        related[number] = list(own_labels)
        if len(own_labels) <= 1:
            first, *others = (_child_id(corpus, key) for key in keys)
            for label, bearers in own_labels.items():
                if keys[0] not in grouping.unsure and (keys[0] or could_be_among(sightings[number], bearers)):
                    first = label
            children[number] = (first, *others)
    return children, related


def _child_id(corpus: str, key: str) -> str:
    return f"{corpus}/{key}" if key else corpus


def _ids_by_code(
    sighting: Sighting, children: Sequence[str], is_overridden: bool, codes_name_children: bool
) -> dict[str, str]:
    """A recording may have several target children, and a child may have several codes."""
    by_code = {child.rpartition("/")[2].upper(): child for child in children}
    main_id = next((child for code, child in by_code.items() if code not in sighting.children), children[0])
    main_name = personal_name(sighting.main_child)
    has_main_code = any(code in _MAIN_CODES for code in sighting.children)
    ids = {}
    for code, speaker in sighting.children.items():
        # In some of TalkBank's corpora, such as MacWhinney, the codes tell the children of one folder apart.
        stands_for_main = speaker is sighting.main_child and not has_main_code and not codes_name_children
        if speaker.child_id and not is_overridden:
            ids[code] = speaker.child_id
        elif (
            code in _MAIN_CODES
            or stands_for_main
            or (has_main_code and main_name and personal_name(speaker) == main_name)
        ):
            ids[code] = main_id
        else:
            ids[code] = by_code.get(code) or f"{children[0]}/{code.lower()}"
    return ids
