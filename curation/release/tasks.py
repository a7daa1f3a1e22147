"""The recordings that `transcribe` and `curate` have to work on."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.release.faults import failure
from childes_aligned.metadata.errors import PROGRAMMING_ERRORS, DefectError, InputError, MediaError
from childes_aligned.metadata.languages import EUROPEAN_LANGUAGES, language_named
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.paths import StrPath, absolute
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.formats import (
    find_transcripts_or_tables,
    is_table,
    read_transcript,
    read_transcripts,
)
from childes_aligned.metadata.transcripts.selection import Selection


class Task(NamedTuple):
    recording_id: str
    media: Path
    source: Source | Transcript  # a file is read again by the worker, so that thousands need not be held
    key: str  # of the transcript's content and the media's size and dates
    selection: Selection
    languages: tuple[str, ...]  # that a recogniser has to hear, the commonest first

    def read_transcript(self) -> Transcript:
        return self.source if isinstance(self.source, Transcript) else read_transcript(self.source, self.selection)


class Plan(NamedTuple):
    tasks: list[Task]  # longest first
    skipped: list[LeftOut]


def plan_tasks(transcripts: StrPath, media_root: StrPath, selection: Selection, table: TableOptions | None) -> Plan:
    root = MediaRoot(media_root)
    plan = Plan([], [])
    for source in find_transcripts_or_tables(absolute(transcripts), root.files):
        try:
            found = read_transcripts(source, selection, table)
        except InputError as error:
            plan.skipped.append(failure(source.recording_id, error))
            continue
        except PROGRAMMING_ERRORS as error:
            plan.skipped.append(failure(source.recording_id, DefectError.of(error)))
            continue
        for transcript in found:
            media = other_language(transcript, selection) or media_of(transcript, root)
            if isinstance(media, LeftOut):
                plan.skipped.append(media)
            else:
                key = digest(transcript.key, transcript.place, file_state(media))
                held = transcript if is_table(source) else source
                languages = _languages_to_hear(transcript, selection)
                plan.tasks.append(Task(transcript.recording_id, media, held, key, selection, languages))
    plan.tasks.sort(key=lambda task: (-task.media.stat().st_size, task.recording_id))
    return plan


def _languages_to_hear(transcript: Transcript, selection: Selection) -> tuple[str, ...]:
    """Those of the selected lines. Another that has more lines is heard too, if the default models know it."""
    counts = Counter(map(transcript.language_of, transcript.utterances))
    by_frequency = [code for code, _ in counts.most_common()] or [transcript.main_language]
    selected = [code for code in by_frequency if selection.has_language(code)]
    is_known = language_named(by_frequency[0]) in EUROPEAN_LANGUAGES
    return tuple(dict.fromkeys([by_frequency[0], *selected] if is_known or not selected else selected))


def other_language(transcript: Transcript, selection: Selection) -> LeftOut | None:
    if selection.has_language_of(transcript):
        return None
    return LeftOut(transcript.recording_id, selection.language_reason, ", ".join(transcript.languages))


def media_of(transcript: Transcript, root: MediaRoot) -> Path | LeftOut:
    """A transcript that says that it has no recording is not at fault for having none."""
    try:
        return root.find(transcript.place)
    except MediaError as error:
        if error.status == MediaStatus.MISSING and not transcript.has_media:
            return LeftOut(transcript.recording_id, Reason.NO_RECORDING, "the @Media header lists none")
        return failure(transcript.recording_id, error)
