"""Matching this version's recordings with those that the release remembers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from childes_aligned.curation.history.edits import Edits
from childes_aligned.curation.history.past import PastRecording
from childes_aligned.curation.history.signatures import Signature, copy_groups
from childes_aligned.metadata.children.places import comparable_name


class Present(NamedTuple):
    """A recording of the version that is being made."""

    recording_id: str
    path: str  # as `path_key` gives it
    signature: Signature


class Lineage:
    """Which past recording each present one is: by its content and its path, or else by either alone."""

    def __init__(self, past: Sequence[PastRecording], present: Sequence[Present]) -> None:
        self._past = past
        self._present = {own.recording_id: own for own in present}
        groups = copy_groups([own.signature for own in past] + [own.signature for own in present])
        ties = [f"copy {group}" for group in groups]
        self._past_ties = ties[: len(past)]
        self.copy_ties = {own.recording_id: tie for own, tie in zip(present, ties[len(past) :], strict=True)}
        self._by_content: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for number, recording in enumerate(past):
            self._by_content[self._past_ties[number]].append(number)
            for name in {recording.path, *recording.names} - {None}:
                self._by_name[str(name)].append(number)
        self._predecessors: dict[str, int] = {}
        self._claim(self._alike_in_place)
        claimed_in_place = set(self._predecessors.values())
        # Among several copies, each is first matched with the one whose transcript or exact samples it has.
        self._claim(self._with_same_transcript)
        self._claim(self._with_same_samples)
        self._claim(self._alike)
        moved = set(self._predecessors.values()) - claimed_in_place
        self._claim(lambda own: self._by_name[own.path])
        stayed = set(self._predecessors.values()) - moved
        # The keys of the paths and children that have been renamed: some recordings have left them, and none stays.
        self.given_up_names = self._names_of(moved) - self._names_of(stayed)
        self._named_in_edits = self._match_edited_only()

    def predecessor(self, recording_id: str) -> PastRecording | None:
        number = self._predecessors.get(recording_id)
        return None if number is None else self._past[number]

    def edits(self, recording_id: str) -> Edits:
        """A recording's own edits. A new copy tries those of its original, and it is no fault if they do not fit."""
        given = tuple(edit for number in self._named_in_edits[recording_id] for edit in self._past[number].edits)
        if predecessor := self.predecessor(recording_id):
            return (*predecessor.edits, *given)
        originals = self._with_same_transcript(self._present[recording_id])[:1]
        return (*(edit._replace(is_dormant=True) for number in originals for edit in self._past[number].edits), *given)

    def pins(self) -> tuple[dict[str, str], dict[str, str]]:
        """The split of each tie that must keep it, and of each that keeps it unless something else decides.

        The old name of a renamed child is of the second kind, since another child may have been given it.
        """
        pinned: dict[str, str] = {}
        preferred: dict[str, str] = {}
        for number, recording in enumerate(self._past):
            if recording.split:
                pinned.setdefault(self._past_ties[number], recording.split)
                for name in recording.names:
                    (preferred if name in self.given_up_names else pinned).setdefault(name, recording.split)
                for name in recording.former_names:
                    preferred.setdefault(name, recording.split)
        return pinned, preferred

    def absent(self) -> list[PastRecording]:
        """The past recordings that no present one stands for."""
        taken = {*self._predecessors.values(), *chain.from_iterable(self._named_in_edits.values())}
        return [self.carried_over(recording) for number, recording in enumerate(self._past) if number not in taken]

    def carried_over(self, recording: PastRecording) -> PastRecording:
        """A past recording that has no split in this version, with the names that have been given up as former ones."""
        names = tuple(name for name in recording.names if name not in self.given_up_names)
        former_names = tuple(sorted({*recording.names, *recording.former_names} - set(names)))
        return recording._replace(names=names, former_names=former_names)

    def _names_of(self, numbers: Iterable[int]) -> set[str]:
        return {name for number in numbers for name in self._past[number].names}

    def _alike(self, own: Present) -> list[int]:
        return self._by_content[self.copy_ties[own.recording_id]]

    def _with_same_transcript(self, own: Present) -> list[int]:
        keys = {*own.signature.keys, *own.signature.weak_keys}
        signatures = ((number, self._past[number].signature) for number in self._alike(own))
        shared = {number: len(keys.intersection(other.keys + other.weak_keys)) for number, other in signatures}
        most = max(shared.values(), default=0)
        return [number for number, count in shared.items() if count and count == most]

    def _with_same_samples(self, own: Present) -> list[int]:
        return [
            number for number in self._alike(own) if self._past[number].signature.landmarks == own.signature.landmarks
        ]

    def _alike_in_place(self, own: Present) -> list[int]:
        tie = self.copy_ties[own.recording_id]
        return [number for number in self._by_name[own.path] if self._past_ties[number] == tie]

    def _claim(self, candidates: Callable[[Present], Sequence[int]]) -> None:
        taken = set(self._predecessors.values())
        for own in self._present.values():
            if own.recording_id not in self._predecessors:
                free = [number for number in candidates(own) if number not in taken]
                if free:
                    best = max(free, key=lambda number: self._past[number].recording_id == own.recording_id)
                    self._predecessors[own.recording_id] = best
                    taken.add(best)

    def _match_edited_only(self) -> dict[str, list[int]]:
        """Match the recordings that only a file of edits has named. Under another root, one id ends with the other."""
        matches: dict[str, list[int]] = defaultdict(list)
        ids = {own.recording_id: f"/{comparable_name(own.recording_id)}" for own in self._present.values()}
        for number, recording in enumerate(self._past):
            if recording.path is None:
                wanted = f"/{comparable_name(recording.recording_id)}"
                same = [name for name, own in ids.items() if own == wanted]
                found = same or [name for name, own in ids.items() if own.endswith(wanted) or wanted.endswith(own)]
                if len(found) == 1:
                    matches[found[0]].append(number)
        return matches


def lineage_between(earlier: Sequence[PastRecording], later: Sequence[PastRecording]) -> Lineage:
    """Match two histories. Each later recording goes by its number in the list, since its id need not be unique."""
    return Lineage(earlier, [Present(str(number), str(own.path), own.signature) for number, own in enumerate(later)])
