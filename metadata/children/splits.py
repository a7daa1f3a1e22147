"""Splits by child: deterministic, balanced by hours and age, and stable from one version to the next."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.children.groups import Groups
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.storage.digests import digest

SHARES = (0.8, 0.1, 0.1)


class Member(NamedTuple):
    """A recording: every name that ties it to others (children, copies), and its clip time in each age band."""

    recording_id: str
    ties: tuple[str, ...]
    ms_by_band: Mapping[str, int]
    was_released: bool = False  # if two recordings cannot both have a split, one that had it before keeps it


def assign_splits(
    members: Sequence[Member], pinned: Mapping[str, str] | None = None, preferred: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The split of each recording. One that would tie together two `pinned` splits gets none.

    A group of recordings that has no pinned tie takes the split of a `preferred` one, if it has such a tie.
    """
    groups = Groups()
    fixed = dict(pinned or {})
    placed = []
    for member in sorted(members, key=lambda member: (not member.was_released, member.recording_id)):
        splits = {fixed[root] for root in map(groups.find, member.ties) if root in fixed}
        if len(splits) <= 1:
            root = groups.join(*member.ties)
            if splits:
                fixed[root] = splits.pop()
            placed.append(member)
    for tie, split in sorted((preferred or {}).items()):
        fixed.setdefault(groups.find(tie), split)
    weights: dict[str, NDArray[np.float64]] = {}
    for member in placed:
        root = groups.find(member.ties[0])
        weights[root] = weights.get(root, 0) + np.array([member.ms_by_band.get(band, 0) for band in AGE_BANDS], float)
    chosen = _balance({root: weight for root, weight in weights.items() if weight.any()}, fixed)
    empty = " or ".join(split for split in SPLITS if split not in chosen.values())
    if len(chosen) >= len(SPLITS) and empty:
        warn(f"There is no {empty} split, because each child keeps its earlier split. --fresh draws them anew.")
    elif chosen and empty:
        warn(
            f"Too few children for three splits, so there is no {empty} split: the recordings form "
            f"{len(chosen)} group(s) that share no child. If they are of more children, say which with --children."
        )
    chosen = fixed | chosen
    return {m.recording_id: chosen[root] for m in placed if (root := groups.find(m.ties[0])) in chosen}


def _balance(weights: Mapping[str, NDArray[np.float64]], fixed: Mapping[str, str]) -> dict[str, str]:
    """Place the largest groups first, then move single groups while that helps."""
    if not weights:
        return {}
    total = np.sum(list(weights.values()), axis=0)
    # The last column is the total, so that overall hours count as much as all the age bands.
    vectors = {name: np.append(weight, weight.sum()) / total.sum() for name, weight in weights.items()}
    shares = np.array(SHARES)
    excess = -np.outer(shares, np.sum(list(vectors.values()), axis=0))
    chosen = {name: SPLITS.index(fixed[name]) for name in weights if name in fixed}
    for name, split in chosen.items():
        excess[split] += vectors[name]
    free = sorted((name for name in weights if name not in fixed), key=lambda name: (-vectors[name][-1], digest(name)))
    for _ in range(5):
        for name in free:
            if name in chosen:
                excess[chosen[name]] -= vectors[name]
            chosen[name] = int(np.argmin(((2 * excess + vectors[name]) @ vectors[name]) / shares))
            excess[chosen[name]] += vectors[name]
    train, validation, test = range(len(SPLITS))
    for split in (train, test, validation):  # with few children, a test split matters more than exact shares
        taken = list(chosen.values())
        spare = [name for name in free if taken.count(chosen[name]) > 1 or (split == train and not fixed)]
        if split not in taken and spare:
            chosen[spare[0 if split == train else -1]] = split
    return {name: SPLITS[split] for name, split in chosen.items()}
