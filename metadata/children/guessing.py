"""Guessing which recordings of an unknown corpus are of one child.

Recordings that share a name in their paths are one child. A name is set aside only if the evidence shows that it is no
child's. So the guess errs towards joining two children, which cannot put one child in two splits.
"""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from childes_aligned.metadata.children.evidence import Sighting, are_several_children
from childes_aligned.metadata.children.groups import Groups
from childes_aligned.metadata.children.path_names import NameKind, PathName, Slot, names_in
from childes_aligned.metadata.children.places import below_corpus

T = TypeVar("T")

_SHARED_START = 3  # letters


class Grouping(NamedTuple):
    """The recordings of one corpus, by their number. One that is in no mapping could be of any child."""

    keys: dict[int, tuple[str, ...]]  # the children of each recording; the empty key is the corpus's only child
    unsure: Collection[str] = ()  # the keys that may well cover more than one child
    families: Mapping[int, str] = MappingProxyType({})  # recordings that may be of one child, though their keys differ


def guess_children(sightings: Sequence[Sighting]) -> Grouping:
    if len({sighting.recorded for sighting in sightings} - {None}) == 1:  # it may have been copied from file to file
        sightings = [sighting._replace(recorded=None) for sighting in sightings]
    names = _names_of_children(sightings)
    if not any(names):
        return _group_by_birth(sightings)
    groups = _join(sightings, names)
    members: dict[str, list[int]] = defaultdict(list)
    for number, own in enumerate(names):
        if own:
            members[groups.find(own[0].text)].append(number)
    in_folders = sum(len(_parts(sighting)) > 1 for sighting in sightings)
    keys: dict[int, tuple[str, ...]] = {}
    unsure = set()
    for numbers in members.values():
        # Where the children have folders, a lone file beside those folders may be any child's.
        if len(numbers) == 1 and len(_parts(sightings[numbers[0]])) == 1 and 2 * in_folders > len(sightings):
            continue
        key, is_sure = _key_of([names[number] for number in numbers])
        keys |= dict.fromkeys(numbers, (key,))
        if not is_sure:
            unsure.add(key)
    families = {
        number: name.text[:_SHARED_START]
        for number, own in enumerate(names)
        for name in own[:1]
        if name.slot.kind is NameKind.WORD and name.folder is None
    }
    return Grouping(keys, unsure, families)


def _parts(sighting: Sighting) -> list[str]:
    return below_corpus(sighting.place).split("/")


def _names_of_children(sightings: Sequence[Sighting]) -> list[list[PathName]]:
    """For each recording, the names in its path that the evidence leaves as a child's."""
    names = [names_in(_parts(sighting), sighting.place.corpus, sighting.months) for sighting in sightings]
    slots: dict[Slot, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, own in enumerate(names):
        for name in own:
            slots[name.slot][name.text].append(number)
    shared = {slot for slot, bearers in slots.items() if _is_shared_by_children(sightings, bearers.values())}
    names = [[name for name in own if name.slot not in shared] for own in names]
    counting = {slot for slot in slots if slot.kind is not NameKind.WORD and _counts_visits(sightings, names, slot)}
    has_several = are_several_children(sightings)

    def separates_children(slot: Slot) -> bool:
        """Files called bath and park are no sign of two children, but anna, anna and ben are."""
        is_one_digit = all(len(text) == 1 for text in slots[slot])
        if slot.kind in (NameKind.CHILD_ID, NameKind.CODE) or (has_several and not is_one_digit):
            return True
        if slot.folder_depth is None:
            return any(len(numbers) > 1 for numbers in slots[slot].values())
        return slot.kind is NameKind.WORD or all(len(text) > 2 for text in slots[slot])

    separating = set(filter(separates_children, slots))
    kept = [_surest(own, counting) for own in names]
    return [own if any(name.slot in separating for name in own) else [] for own in kept]


def _is_shared_by_children(sightings: Sequence[Sighting], bearers: Iterable[Sequence[int]]) -> bool:
    """Whether most of a slot's names are each borne by several children, as those of tasks and sites are."""
    verdicts = [are_several_children([sightings[n] for n in numbers]) for numbers in bearers if len(numbers) > 1]
    return 2 * sum(verdicts) > len(verdicts)


def _counts_visits(sightings: Sequence[Sighting], names: Sequence[Sequence[PathName]], slot: Slot) -> bool:
    """Whether a slot's number rises with age, among the recordings that agree in their other names."""
    series: dict[frozenset[str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sighting, own in zip(sightings, names, strict=True):
        others = frozenset(name.text for name in own if name.slot != slot and name.slot.kind is not slot.kind)
        for name in own:
            if name.slot == slot and sighting.months is not None and (digits := re.search(r"\d{1,9}", name.text)):
                series[others][int(digits[0])].append(sighting.months)
    steps = [
        max(ages[earlier]) < min(ages[later]) for ages in series.values() for earlier, later in pairwise(sorted(ages))
    ]
    return bool(steps) and all(steps)


def _surest(names: Sequence[PathName], counting: Collection[Slot]) -> list[PathName]:
    """An id outranks every other name. Words and numbers are all kept, since either may be the child's."""
    by_kind: dict[NameKind, list[PathName]] = defaultdict(list)
    for name in names:
        if name.slot not in counting or name.slot.kind is NameKind.CHILD_ID:
            by_kind[name.slot.kind].append(name)
    counting_codes = [name for name in names if name.slot in counting and name.slot.kind is NameKind.CODE]
    # A code that rises with age may count visits, or may number children who were listed by age.
    doubtful = [*by_kind[NameKind.WORD], *by_kind[NameKind.NUMBER], *counting_codes]
    return by_kind[NameKind.CHILD_ID] or by_kind[NameKind.CODE] or doubtful or by_kind[NameKind.MINOR_NUMBER]


def _join(sightings: Sequence[Sighting], names: Sequence[Sequence[PathName]]) -> Groups:
    groups = Groups()
    by_own_name: dict[str, list[int]] = defaultdict(list)
    for number, own in enumerate(names):
        if own:
            groups.join(*(name.text for name in own))
            if own_name := sightings[number].name:
                by_own_name[own_name].append(number)
    for numbers in by_own_name.values():
        if not are_several_children([sightings[number] for number in numbers]):
            groups.join(*(names[number][0].text for number in numbers))
    words = sorted({name.text for own in names for name in own if name.slot.kind is NameKind.WORD and not name.folder})
    for short, long in pairwise(words):  # ann, and annb or anna
        if len(short) >= _SHARED_START and long.startswith(short):
            groups.join(short, long)
    members: dict[str, list[Sighting]] = defaultdict(list)
    for sighting, own in zip(sightings, names, strict=True):
        if own and own[0].slot.kind is not NameKind.CHILD_ID:
            members[groups.find(own[0].text)].append(sighting)
    for same_birth in _with_overlapping_births(members):
        if _is_one_child_growing([members[root] for root in same_birth]):
            groups.join(*same_birth)
    return groups


def _with_overlapping_births(members: Mapping[T, Sequence[Sighting]]) -> list[list[T]]:
    """Chains of groups whose birth dates could be the same. Those with no known birth date are in none."""
    births = {}
    for key, sightings in members.items():
        if known := [birth for sighting in sightings if (birth := sighting.birth)]:
            births[key] = statistics.median_low(known)
    chains: list[list[T]] = []
    reach = -math.inf
    for key in sorted(births, key=births.__getitem__):
        if births[key].first > reach:
            chains.append([])
        chains[-1].append(key)
        reach = max(reach, births[key].last)
    return chains


def _is_one_child_growing(groups: Sequence[Sequence[Sighting]]) -> bool:
    """Children of one cohort are seen at the same ages. Visits to one child are not."""
    ages = sorted([months for s in group if (months := s.months) is not None] for group in groups)
    follow_each_other = all(earlier and max(earlier) < min(later) for earlier, later in pairwise(ages))
    return follow_each_other and not are_several_children([sighting for group in groups for sighting in group])


def _group_by_birth(sightings: Sequence[Sighting]) -> Grouping:
    """With no names at all, only a birth date that holds from one visit to another tells children apart."""
    chains = _with_overlapping_births({number: [sighting] for number, sighting in enumerate(sightings)})
    children = [sorted(chain) for chain in chains if len({sightings[number].recorded for number in chain}) > 1]
    if len(children) < 2 or not are_several_children(sightings):
        return Grouping(dict.fromkeys(range(len(sightings)), ("",)))
    return Grouping({number: (below_corpus(sightings[own[0]].place).lower(),) for own in children for number in own})


def _key_of(names: Sequence[Sequence[PathName]]) -> tuple[str, bool]:
    """A group's name, and whether all its recordings have that name."""
    counts = Counter(text for own in names for text in {name.text for name in own})
    ranks = list(NameKind)
    candidates = [name for own in names for name in own]
    best = min(candidates, key=lambda n: (-counts[n.text], ranks.index(n.slot.kind), n.folder is None, n.text))
    folders = {name.folder for name in candidates if name.text == best.text and name.folder}
    return folders.pop() if len(folders) == 1 else best.text, counts[best.text] == len(names)
