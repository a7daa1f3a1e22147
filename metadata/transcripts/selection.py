"""Whose speech, in which language, becomes clips."""

from dataclasses import dataclass

from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, Language
from childes_aligned.metadata.records import TARGET_CHILD, Transcript, Utterance


@dataclass(frozen=True)
class Selection:
    roles: tuple[str, ...] = (TARGET_CHILD,)
    language: Language = DEFAULT_LANGUAGE

    def speakers(self, transcript: Transcript) -> list[str]:
        """The codes of the transcript's speakers who are selected."""
        roles = {role.lower() for role in self.roles}
        return [code for code, speaker in transcript.speakers.items() if speaker.role.lower() in roles]

    def has_language_of(self, transcript: Transcript) -> bool:
        """Whether the transcript's main language, which is the first that it names, is the selected one."""
        return transcript.languages[:1] == (self.language.code,)

    def has_language_of_line(self, line: Utterance) -> bool:
        """Whether all of a line is in the selected language."""
        marked = (line.speech.language, *line.speech.word_languages)
        return all(code in (None, self.language.code) for code in marked)
