"""`export`: a release's times, written into copies of the user's own transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.write_back.chat import write_chat
from childes_aligned.curation.write_back.elan import write_elan
from childes_aligned.curation.write_back.folder import store
from childes_aligned.curation.write_back.matching import RECORDINGS_AT_ONCE, timed_transcripts
from childes_aligned.curation.write_back.protocol import Copy, TimedTranscript
from childes_aligned.curation.write_back.subtitles import write_subtitles
from childes_aligned.curation.write_back.textgrid import write_textgrid
from childes_aligned.metadata.errors import InputError, UsageError, listing, warn
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import locked
from childes_aligned.metadata.storage.owned_files import OwnedFiles
from childes_aligned.metadata.storage.paths import StrPath, absolute
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.selection import Names, as_names


class Writer(NamedTuple):
    suffix: str
    write: Callable[[TimedTranscript], Copy]


WRITERS = {
    "chat": Writer(".cha", write_chat),
    "textgrid": Writer(".TextGrid", write_textgrid),
    "eaf": Writer(".eaf", write_elan),
    "srt": Writer(".srt", write_subtitles),
    "vtt": Writer(".vtt", write_subtitles),
}
OWN = "own"  # each transcript's own format, or a TextGrid if that holds no times
_FORMATS = (OWN, "chat", "textgrid", "eaf")  # those that can be written for any transcript


@dataclass
class Exported:
    folder: Path
    files: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # for each transcript that could not be exported, the cause
    kept: list[Path] = field(default_factory=list)  # files that someone has changed, and that were left as they are
    absent: int = 0  # recordings of the release that have no copy, for a fault or for want of a transcript
    shortened: int = 0
    untimed: int = 0

    def __str__(self) -> str:
        absent = f" {self.absent:,} recording(s) had no transcript that fits." if self.absent else ""
        return f"Wrote {len(self.files):,} file(s) to {self.folder}.{absent}"


def export(
    release: StrPath | Release,
    transcripts: StrPath,
    out: StrPath,
    *,
    formats: Names = OWN,
    words: bool = True,
    media_root: StrPath | None = None,
    table: TableOptions | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> Exported:
    """Write a copy of each transcript in each of the `formats`, with the release's times. The input is never changed.

    `words` adds the times of words and phones. `media_root` lets a new file name the recording that it belongs to.
    """
    formats = [name.lower() for name in as_names(formats)]
    if not formats or set(formats) - set(_FORMATS):
        raise UsageError(f"The formats are {', '.join(_FORMATS)}, not {','.join(formats)!r}.")
    root = absolute(transcripts)
    refuse_input_folder(absolute(out), root)
    opened = open_release(release, revision, token)
    if not len(opened.column("utterances", "status")):
        raise UsageError(f"{opened.folder} has no transcript's lines. A table of timestamps gives only clips.")
    media = MediaRoot(media_root or root) if media_root or root.is_dir() else None
    done = Exported(absolute(out), absent=len(opened.places))
    pending = timed_transcripts(opened, root, media, table, done.faults)
    with locked(done.folder, "lock-corrected"):
        owned = OwnedFiles(done.folder, "corrected")
        while batch := list(islice(pending, RECORDINGS_AT_ONCE)):
            done.absent -= len(batch)
            files = [(timed, writer) for timed in batch for writer in _writers(formats, timed.format)]
            owned.claim(timed.transcript.recording_id + writer.suffix for timed, writer in files)
            for timed, writer in files:
                _write(done, writer, timed if words else _without_words(timed))
    _report(done, opened, transcripts)
    return done


def refuse_input_folder(folder: Path, transcripts: Path) -> None:
    source = transcripts.resolve()
    if folder.resolve() in (source, source.parent):
        raise UsageError("The corrected transcripts need a folder of their own: they never replace the input.")


def _writers(formats: Sequence[str], source_format: str | None) -> list[Writer]:
    own = WRITERS.get(source_format or "", WRITERS["textgrid"])
    return list(dict.fromkeys(own if name == OWN else WRITERS[name] for name in formats))


def _without_words(timed: TimedTranscript) -> TimedTranscript:
    return timed._replace(timings=[timing._replace(words=(), phones=()) for timing in timed.timings])


def _write(done: Exported, writer: Writer, timed: TimedTranscript) -> None:
    name = timed.transcript.recording_id + writer.suffix
    try:
        copy = writer.write(timed)
    except InputError as error:
        done.faults.append(str(error))
        return
    if store(done.folder, name, copy, timed):
        done.files.append(done.folder / name)
        done.shortened += copy.shortened
        done.untimed += copy.untimed
    else:
        done.kept.append(done.folder / name)


def _report(done: Exported, release: Release, transcripts: StrPath) -> None:
    if not (done.files or done.kept or done.faults):
        raise UsageError(f"{transcripts} holds no transcript of any recording of {release.folder}.")
    if done.kept:
        names = listing([str(path) for path in done.kept])
        warn(f"These files were changed after they were written, so they keep their old times:{names}")
    if done.shortened:
        warn(f"In {done.shortened:,} place(s) a line was cut short, as it may not overlap the same speaker's next.")
    if done.untimed:
        warn(
            f"{done.untimed:,} timed line(s) have no bullet in CHAT, which allows none to start before an earlier one."
        )
