"""Finding the user's transcripts of a release's recordings, and the times of their lines."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.history.choices import choices_of, selection_of
from childes_aligned.curation.history.past import path_key
from childes_aligned.curation.history.stored_timings import stored_rows, timings_of
from childes_aligned.curation.write_back.protocol import TimedTranscript
from childes_aligned.metadata.errors import InputError, MediaError
from childes_aligned.metadata.records import Transcript
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.formats import find_transcripts_or_tables, format_of, read_transcripts
from childes_aligned.metadata.transcripts.selection import Selection

RECORDINGS_AT_ONCE = 100


def timed_transcripts(
    release: Release, root: Path, media: MediaRoot | None, table: TableOptions | None, faults: list[str]
) -> Iterator[TimedTranscript]:
    """A transcript that cannot be read, or has changed since the release was made, is added to `faults`."""
    durations = dict(zip(release.places, release.recordings["duration_ms"].to_pylist(), strict=True))
    found = _transcripts(release, root, table, faults)
    while batch := list(islice(found, RECORDINGS_AT_ONCE)):
        rows = stored_rows(release, [own.recording_id for own in batch])
        for own in batch:
            try:
                timings = timings_of(release, rows[own.recording_id], own.transcript)
            except InputError as error:
                faults.append(f"{own.source}: {error}")
                continue
            yield own._replace(
                timings=timings, duration_ms=durations[own.recording_id], media=_file(media, own.transcript)
            )


def _transcripts(
    release: Release, root: Path, table: TableOptions | None, faults: list[str]
) -> Iterator[TimedTranscript]:
    """With no times yet. Each is found by its id or, under another root, by its path in its corpus."""
    by_path = {path_key(place): name for name, place in release.places.items()}
    selections = _selections(release)
    media_names = [Path(f"{name}.wav") for name in release.places]  # a .txt counts if the release has its recording
    for source in find_transcripts_or_tables(root, media_names):
        found: dict[str, TimedTranscript] = {}
        errors = []
        for selection, corpora in selections.items():
            try:
                transcripts = read_transcripts(source, selection, table)
            except InputError as error:
                errors.append(str(error))
                continue
            for transcript in transcripts:
                is_listed = transcript.recording_id in release.places
                name = transcript.recording_id if is_listed else by_path.get(path_key(transcript.place))
                if name and release.places[name].corpus in corpora:
                    found.setdefault(name, TimedTranscript(name, transcript, (), source, format_of(source), selection))
        if errors and not found:
            faults.append(errors[0])
        yield from found.values()


def _selections(release: Release) -> dict[Selection, set[str]]:
    """The choices with which transcripts were read, and for which corpora. The parts of a merge each had their own."""
    if not release.making.merged_from:
        return {selection_of(choices_of(release)): {place.corpus for place in release.places.values()}}
    selections: dict[Selection, set[str]] = defaultdict(set)
    for origin in release.making.merged_from:
        selections[Selection.of(origin.speakers, origin.languages)].update(origin.corpora)
    return selections


def _file(media: MediaRoot | None, transcript: Transcript) -> Path | None:
    with contextlib.suppress(MediaError):
        return media.find(transcript.place) if media else None
    return None
