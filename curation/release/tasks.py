"""The recordings that `transcribe` and `curate` have to work on."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.clips.maker import failure, media_of, not_english
from childes_aligned.metadata.errors import PROGRAMMING_ERRORS, DefectError, InputError
from childes_aligned.metadata.records import LeftOut, Transcript
from childes_aligned.metadata.storage.files import StrPath, digest, user_path
from childes_aligned.metadata.storage.sources import Source, absolute
from childes_aligned.metadata.tables.timestamps import TableOptions, read_transcript_table, transcripts_or_tables
from childes_aligned.metadata.transcripts.chat import read_chat, recording_id_of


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
