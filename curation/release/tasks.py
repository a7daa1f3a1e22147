"""The recordings that `transcribe` and `curate` have to work on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.release.faults import failure
from childes_aligned.metadata.errors import PROGRAMMING_ERRORS, DefectError, InputError, MediaError
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.tables.timestamps import transcripts_or_tables
from childes_aligned.metadata.transcripts.chat import read_chat, recording_id_of
from childes_aligned.metadata.transcripts.table import read_transcript_table


class Task(NamedTuple):
    recording_id: str
    media: Path
    source: Source | Transcript  # a CHAT file is read again by the worker, so that thousands need not be held
    key: str  # of the transcript's content and the media's size and date

    @property
    def transcript(self) -> Transcript:
        return self.source if isinstance(self.source, Transcript) else read_chat(self.source)


class Plan(NamedTuple):
    tasks: list[Task]  # longest first
    skipped: list[LeftOut]
    children: dict[str, str]  # those that a table names


def plan_tasks(transcripts: StrPath, media_root: StrPath, table: TableOptions | None) -> Plan:
    root, plan = MediaRoot(media_root), Plan([], [], {})
    for source, transcript in _transcripts(user_path(transcripts), table or TableOptions(), plan):
        if isinstance(found := not_english(transcript) or media_of(transcript, root), LeftOut):
            plan.skipped.append(found)
        else:
            stat = found.stat()
            key = digest(transcript, found.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            plan.tasks.append(Task(transcript.place.recording_id, found, source, key))
    plan.tasks.sort(key=lambda task: (-task.media.stat().st_size, task.recording_id))
    return plan


def _transcripts(root: Path, options: TableOptions, plan: Plan) -> Iterator[tuple[Source | Transcript, Transcript]]:
    for source in transcripts_or_tables(root):
        try:
            if source.suffix == ".cha":
                yield source._replace(path=absolute(source.path)), read_chat(source)
            else:
                transcripts, children = read_transcript_table(source, options)
                plan.children.update(children)
                yield from ((transcript, transcript) for transcript in transcripts)
        except InputError as error:
            plan.skipped.append(failure(recording_id_of(source), error))
        except PROGRAMMING_ERRORS as error:
            plan.skipped.append(failure(recording_id_of(source), DefectError.of(error)))


_POOL_SOURCES = 200  # fewer transcripts are read before a worker would have started


def jobs_for_transcripts(sources: Sequence[Source], root: MediaRoot | None, jobs: int | None) -> int | None:
    return 1 if jobs is None and len(sources) < _POOL_SOURCES and (root is None or root.is_small) else jobs


def not_english(transcript: Transcript) -> LeftOut | None:
    if transcript.languages[:1] == ("eng",):
        return None
    return LeftOut(transcript.place.recording_id, "not English", ", ".join(transcript.languages) or "no @Languages")


def media_of(transcript: Transcript, root: MediaRoot) -> Path | LeftOut:
    """A transcript that says that it has no recording is not at fault for having none."""
    try:
        return root.find(transcript.place)
    except MediaError as error:
        if error.status == "missing" and not transcript.has_media:
            return LeftOut(transcript.place.recording_id, "no recording", "the @Media header lists none")
        return failure(transcript.place.recording_id, error)
