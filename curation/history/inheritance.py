"""All that a new version takes from the earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from childes_aligned.curation.history.choices import choices_of
from childes_aligned.curation.history.edits import Edit, Edits
from childes_aligned.curation.history.lines import Lines, PlainLine, stored_lines
from childes_aligned.curation.history.past import PastRecording, read_past
from childes_aligned.metadata.release.info import Choices
from childes_aligned.metadata.release.reading import Release


@dataclass(frozen=True)
class Inheritance:
    past: Sequence[PastRecording] = ()
    children: Mapping[str, str] = field(default_factory=dict)  # the split of each child id so far
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def of(cls, release: Release) -> "Inheritance":
        children = {row["child_id"]: row["split"] for row in release.children.to_pylist()}
        return cls(read_past(release), children, choices_of(release))

    def and_then(self, later: "Inheritance") -> "Inheritance":
        """Add what the release in the output folder knows. If its splits contradict these, it is of another line."""
        pins = {name: own.split for own in self.past if own.split for name in (*own.names, *own.signature.keys)}
        agrees = all(
            pins.get(name, own.split) == own.split
            for own in later.past
            if own.split
            for name in (*own.names, *own.signature.keys)
        )
        past = {(own.recording_id, own.path): own for own in self.past}
        for own in later.past:
            earlier = past.get((own.recording_id, own.path))
            kept = own if agrees else earlier or own._replace(split=None)
            edits = _without_repeats(earlier.edits if earlier else (), own.edits)
            past[own.recording_id, own.path] = kept._replace(
                edits=edits, split=kept.split or (earlier.split if earlier else None)
            )
        choices = replace(
            later.choices,
            **{name: value for name, value in vars(self.choices).items() if value and not getattr(later.choices, name)},
        )
        children = {**later.children, **self.children} if agrees else self.children
        return Inheritance(list(past.values()), children, choices if agrees else self.choices)

    def with_edits(self, edits: Mapping[str, Edits], heard_in: Sequence[Release]) -> "Inheritance":
        """Add the edits of a file. Those that do not say what their transcript was take it from these releases."""
        known = {edit.origin for own in self.past for edit in own.edits}
        new = {name: tuple(edit for edit in own if edit.origin not in known) for name, own in edits.items()}
        for release in heard_in:
            unanchored = [name for name, own in new.items() if any(edit.lines is None for edit in own)]
            for name, lines in stored_lines(release, unanchored).items():
                new[name] = tuple(_anchored(edit, lines) for edit in new[name])
        past = []
        for own in self.past:
            past.append(own._replace(edits=(*own.edits, *new.pop(own.recording_id, ()))))
        past += [PastRecording(name, edits=own) for name, own in new.items() if own]
        return replace(self, past=past)


def _without_repeats(earlier: Edits, later: Edits) -> Edits:
    origins = {edit.origin for edit in later}
    return (*(edit for edit in earlier if edit.origin not in origins), *later)


def _anchored(edit: Edit, lines: Sequence[PlainLine]) -> Edit:
    fits = edit.utterance_index < len(lines) and lines[edit.utterance_index][1] == edit.text
    return edit._replace(lines=Lines.of(lines)) if fits and edit.lines is None else edit
