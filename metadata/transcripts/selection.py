"""Whose speech, in which languages, becomes clips."""

import fnmatch
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from childes_aligned.metadata.children.places import comparable_name
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, find_language
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import TARGET_CHILD, LeftOut, Transcript, Utterance

ALL = "all"
Names = Sequence[str] | str  # a list, or one string with commas


def as_names(names: Names) -> tuple[str, ...]:
    listed = names.split(",") if isinstance(names, str) else names
    return tuple(dict.fromkeys(name.strip() for name in listed if name.strip()))


def speaker_key(name: str) -> str:
    """`Target_Child`, `target child` and `TARGET-CHILD` are one name."""
    return comparable_name(name.strip()).replace(" ", "_").replace("-", "_")


def language_codes(names: Names) -> tuple[str, ...]:
    """The three-letter code of each language that a user names, or just ALL."""
    listed = as_names(names)
    if ALL in map(str.lower, listed):
        return (ALL,)
    codes = []
    for name in listed:
        if (language := find_language(name)) is None:
            raise UsageError(f"{name!r} is no language of ISO 639. Give codes such as spa or es, or all.")
        codes.append(language.code)
    return tuple(dict.fromkeys(codes))


@dataclass(frozen=True)
class Selection:
    """Each of `names` is ALL, or a role, a speaker code or a tier's name, which may hold `*` and end in `=Role`."""

    names: tuple[str, ...] = (TARGET_CHILD,)
    languages: tuple[str, ...] = (DEFAULT_LANGUAGE.code,)  # three-letter codes, or just ALL

    @classmethod
    def of(cls, speakers: Names | None, languages: Names | None) -> "Selection":
        return cls(as_names(speakers or ()) or cls.names, language_codes(languages or ()) or cls.languages)

    @property
    def takes_everyone(self) -> bool:
        return ALL in map(speaker_key, self.names)

    @property
    def asks_for_target_child(self) -> bool:
        return speaker_key(TARGET_CHILD) in map(speaker_key, self.names)

    @property
    def names_speakers(self) -> bool:
        """Whether the user has said more than "the child" or "everyone", and so has said which tiers are speech."""
        return bool(set(map(speaker_key, self.names)) - {ALL, speaker_key(TARGET_CHILD)})

    @property
    def unstated_language(self) -> str:
        """The language of a file that states none."""
        return DEFAULT_LANGUAGE.code if ALL in self.languages else self.languages[0]

    def is_named(self, labels: Iterable[str]) -> bool:
        return bool(self._naming(labels))

    def role_given(self, labels: Iterable[str]) -> str | None:
        """The role in a name such as `Emma=Target_Child`."""
        roles = (name.partition("=")[2].strip() for name in self._naming(labels))
        return next(filter(None, roles), None)

    def has_speaker(self, labels: Iterable[str]) -> bool:
        """`labels` are a speaker's code, role and other names."""
        return self.takes_everyone or self.is_named(labels)

    def speakers(self, transcript: Transcript) -> list[str]:
        """The codes of the transcript's speakers who are selected."""
        people = transcript.speakers.items()
        return [code for code, speaker in people if self.has_speaker((code, speaker.role, *speaker.labels))]

    def has_language(self, code: str) -> bool:
        return ALL in self.languages or code in self.languages

    def has_language_of(self, transcript: Transcript) -> bool:
        """Whether the transcript's main language is selected, or that of any of its lines."""
        lines = (line.speech.language for line in transcript.utterances if line.speech.language)
        return self.has_language(transcript.main_language) or any(map(self.has_language, lines))

    def has_language_of_line(self, transcript: Transcript, line: Utterance) -> bool:
        """Whether all of a line is in selected languages."""
        if not line.speech.word_languages:
            return self.has_language(transcript.language_of(line))
        return all(map(self.has_language, transcript.languages_in(line)))

    @property
    def language_reason(self) -> Reason:
        """Why a line or a recording in another language is left out."""
        return Reason.NOT_ENGLISH if self.languages == Selection.languages else Reason.OTHER_LANGUAGE

    @property
    def speaker_reason(self) -> Reason:
        """Why a table's row of another speaker is left out."""
        return Reason.OTHER_SPEAKER if self.names == Selection.names else Reason.SPEAKER_NOT_CHOSEN

    def nobody_in(self, transcript: Transcript) -> LeftOut:
        """The row for a recording that has none of the selected speakers. It says who is there."""
        reason = Reason.NO_TARGET_CHILD if self.names == Selection.names else Reason.NO_CHOSEN_SPEAKER
        people = ", ".join(f"{code} ({speaker.role})" for code, speaker in transcript.speakers.items())
        return LeftOut(transcript.recording_id, reason, people and f"--speakers can choose among {people}")

    def _naming(self, labels: Iterable[str]) -> list[str]:
        keys = [speaker_key(label) for label in labels if label]
        naming = []
        for name in self.names:
            pattern = speaker_key(name.partition("=")[0]).replace("[", "[[]")
            if any(fnmatch.fnmatchcase(key, pattern) for key in keys):
                naming.append(name)
        return naming
