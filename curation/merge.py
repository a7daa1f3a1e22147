"""`merge`: releases that were made apart become one. It reads no media, and keeps every split."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.curation.history.merging import Part, merged_history, parts_of
from childes_aligned.curation.history.past import history_table
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.curation.release.merged_info import merged_info
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import KEYWORD_COLUMNS, SCHEMAS
from childes_aligned.metadata.release.versions import next_version
from childes_aligned.metadata.release.writing import write_release
from childes_aligned.metadata.storage.files import locked
from childes_aligned.metadata.storage.paths import StrPath, user_path


def merge(
    releases: Sequence[StrPath | Release], out: StrPath, *, version: str | None = None, token: str | None = None
) -> Release:
    """Join releases, each a folder or `owner/name@tag`. If several have a recording, the last one's version counts.

    It is refused if a child or a recording is in one split in one of them, and in another split in another.
    `out` may be one of the releases. An earlier merge in `out` is replaced, and its splits still hold.
    """
    if not isinstance(releases, Sequence) or isinstance(releases, str) or not releases:
        raise UsageError("Give a list of the releases to merge.")
    opened = [open_release(release, token=token) for release in releases]
    names = [str(release.folder if isinstance(release, Release) else release) for release in releases]
    is_in_place = user_path(out).resolve() in (release.folder.resolve() for release in opened)
    destination = Destination.of(out, None if is_in_place else Kind.MERGED, version=version)
    _require_one_kind(opened, names)
    with locked(destination.folder):
        destination.require_unchanged()
        parts = parts_of(opened, names)
        earlier = (
            [Part(destination.replaced, str(out), frozenset())] if destination.replaced and not is_in_place else []
        )
        history = merged_history([*earlier, *parts])
        clips = _joined([_own_rows(part, part.release.clips) for part in parts])
        tables = {
            "recordings": [_joined([_own_rows(part, part.release.recordings) for part in parts])],
            "utterances": _utterances(parts),
            "clips": [clips],
            "children": [_children([*earlier, *parts], clips)],
            "left_out": [_left_out(parts)],
            "history": [history_table(history)],
        }
        return write_release(destination.folder, _version(destination, opened, clips), merged_info(parts), tables)


def _require_one_kind(releases: Sequence[Release], names: Sequence[str]) -> None:
    kinds = [{name for name in release.clips.column_names if name in KEYWORD_COLUMNS} for release in releases]
    for name, kind in zip(names, kinds, strict=True):
        if kind != kinds[0]:
            raise UsageError(f"{names[0]} and {name} hold different kinds of clip: lines, keywords or located clips.")


def _own_rows(part: Part, table: pa.Table) -> pa.Table:
    return table.filter(is_among("recording_id", part.recording_ids))


def _joined(tables: Sequence[pa.Table]) -> pa.Table:
    """In order of recording. A column that only some have is null in the rows of the others."""
    try:
        return pa.concat_tables(tables, promote_options="default").sort_by("recording_id").combine_chunks()
    except pa.ArrowTypeError as error:
        raise UsageError(f"The releases have a column of their own with different types: {error}") from error


def _utterances(parts: Sequence[Part]) -> Iterator[pa.Table]:
    schema = SCHEMAS["utterances"]
    for part in parts:
        for piece in part.release.read_in_pieces("utterances"):
            yield _own_rows(part, piece).select(schema.names).cast(schema)


def _left_out(parts: Sequence[Part]) -> pa.Table:
    """A release's rows for its own recordings, and for those that no release could use and no later one has tried."""
    settled = {name for part in parts for name in part.recording_ids}
    pieces = []
    for part in reversed(parts):
        rows = part.release.left_out
        unused = set(pc.unique(rows["recording_id"]).to_pylist()) - settled - set(part.release.places)
        pieces.append(rows.filter(is_among("recording_id", part.recording_ids | unused)))
        settled |= unused
    return _joined(pieces)


def _children(parts: Sequence[Part], clips: pa.Table) -> pa.Table:
    tables = [*(part.release.children for part in parts), clips.group_by(["child_id", "split"]).aggregate([])]
    splits = {row["child_id"]: row["split"] for table in tables for row in table.to_pylist()}
    rows = [{"child_id": child, "split": split} for child, split in sorted(splits.items())]
    return pa.Table.from_pylist(rows, SCHEMAS["children"])


def _version(destination: Destination, releases: Sequence[Release], clips: pa.Table) -> str:
    """The one after all of its parts', unless the folder has these clips already."""
    version = destination.version_for(clips)
    if destination.asked_version or (destination.replaced and version == destination.replaced.version):
        return version
    return next_version([release.version for release in (*releases, destination.replaced) if release])
