"""`import`: a release from times that already exist, in transcripts or in a table."""

from collections.abc import Sequence
from dataclasses import replace

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.history.choices import resolve_selection, resolve_settings
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.curation.release.from_bullets import bullets_job
from childes_aligned.curation.release.from_timestamps import timestamps_job
from childes_aligned.metadata.errors import (
    UsageError,
    warn,
)
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path
from childes_aligned.metadata.tables.cells import TableOptions
from childes_aligned.metadata.transcripts.formats import find_transcripts_or_tables, is_table
from childes_aligned.metadata.transcripts.selection import Names


def import_release(
    source: StrPath,
    out: StrPath,
    *,
    media_root: StrPath | None = None,
    speakers: Names | None = None,
    languages: Names | None = None,
    configs: Sequence[str] | None = None,
    previous: StrPath | None = None,
    fresh: bool = False,
    children: StrPath | None = None,
    version: str | None = None,
    edits: StrPath | None = None,
    table: TableOptions | None = None,
    clips: ClipSettings | None = None,
    jobs: int | None = None,
) -> Release:
    """Make a release from transcripts' own bullets, or from timestamps tables (a file, a folder or a zip).

    `speakers` and `languages` choose whose lines become clips: by default the target child's, in English.
    With `media_root`, transcripts are checked against their recordings, near-silent clips are dropped, and each
    recording is fingerprinted. Whatever could not be used is in the release's `left_out` table.
    The release inherits from `previous`, and from the one in `out` unless `fresh` says to start anew.
    """
    root = None if media_root is None else MediaRoot(media_root)
    sources = find_transcripts_or_tables(user_path(source), root.files if root else ())
    kind = Kind.TABLE if any(map(is_table, sources)) else Kind.BULLETS
    if kind == Kind.TABLE and edits:
        raise UsageError("Edits apply to the lines of transcripts. A table's times are final.")
    destination = Destination.of(
        out, kind, previous=previous, fresh=fresh, version=version, children=children, edits=edits
    )
    inherited, selection = resolve_selection(destination.choices, speakers, languages)
    if kind == Kind.TABLE:
        # For a table, the configs choose among its rows, so those of another kind of release do not carry over.
        earlier = destination.replaced or destination.previous
        choices = replace(
            inherited, configs=configs or (inherited.configs if earlier and Kind.of(earlier) == kind else None)
        )
        return timestamps_job(sources, table or TableOptions(), choices, root).run(destination, Workers(jobs)).release
    settings, chosen = resolve_settings("bullets", Settings(clips) if clips else None, inherited.settings)
    choices = replace(inherited, configs=configs or inherited.configs, settings=chosen)
    maker = ClipMaker(tuple(choices.configs or ["general"]), settings.clips or ClipSettings(), selection)
    if "asr" in maker.configs:
        warn("The asr clips rest on the transcripts' own bullets and were not checked against a recogniser.")
    return bullets_job(sources, maker, choices, root).run(destination, Workers(jobs)).release
