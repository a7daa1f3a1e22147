"""What may leave the machine. A column that is not named here stays."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.held_back import held_back
from childes_aligned.builder.clips.tables import is_among
from childes_aligned.builder.clips.words import WORD_COLUMNS
from childes_aligned.curation.history.past import history_table
from childes_aligned.curation.hub.public_history import public_past, whole_past
from childes_aligned.curation.hub.public_info import public_info, public_model_names
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import SCHEMAS
from childes_aligned.metadata.release.writing import write_release

_SPAN = ("start_ms", "end_ms")
_CHILD = ("child_id", "child_age", "age_months", "child_sex", "child_group")
_CLIP_COLUMNS = (
    *("config", "clip_id", "recording_id", *_SPAN, "text", "split", "corpus", "speaker", *_CHILD),
    *("utterance_indices", "confidence", "overlap", "role", "language", "label", "word_check", "match", "score"),
)
_RECORDING_COLUMNS = (
    *("recording_id", "corpus", "path", "collection", "media", "split"),
    *("duration_ms", "fingerprint", "clip_prints"),
)
_UTTERANCE_COLUMNS = (
    *("recording_id", "utterance_index", "speaker", "status", *_SPAN),
    *("bullet_start_ms", "bullet_end_ms", "confidence", "role", "language"),
)
_LEFT_OUT_COLUMNS = ("recording_id", "reason", "fault", "config", "utterance_index", "duration_ms")


def write_public_release(release: Release, folder: Path, version: str, earlier: Release | None) -> Release:
    """The release with only the recordings that have clips, and no text but those clips' own."""
    clips = _public_clips(release)
    names = set(pc.unique(clips["recording_id"]).to_pylist())
    is_public = is_among("recording_id", names)
    models = public_model_names(release.making)
    children = {row["child_id"]: row["split"] for own in (earlier, release) if own for row in own.children.to_pylist()}
    rules_at_work = is_public & ~pc.field("fault") & is_among("reason", Reason)
    tables = {
        "recordings": [_only(release.recordings.filter(is_public), "recordings", _RECORDING_COLUMNS)],
        "utterances": _public_utterances(release, is_public, models, _published_lines(clips)),
        "clips": [clips],
        "children": [pa.table(list(zip(*sorted(children.items()), strict=True)), schema=SCHEMAS["children"])],
        "left_out": [_only(release.left_out.filter(rules_at_work), "left_out", _LEFT_OUT_COLUMNS)],
        "history": [history_table(public_past(own, names) for own in whole_past(release, earlier))],
    }
    info = public_info(release.making, models, set(pc.unique(clips["corpus"]).to_pylist()))
    return write_release(folder, version, info, tables)


def _public_clips(release: Release) -> pa.Table:
    """Of a held-back corpus, only times go. Even those would show where a keyword is said."""
    clips = release.clips.select([name for name in release.clips.column_names if name in _CLIP_COLUMNS])
    withheld = pa.array(list(held_back(release)), pa.string())
    may_go_as_times = pc.scalar(False) if "label" in clips.column_names else pc.field("config") == "general"
    clips = clips.filter(~pc.field("recording_id").isin(withheld) | may_go_as_times)
    text = pc.if_else(pc.is_in(clips["recording_id"], withheld), "", clips["text"])
    return clips.set_column(clips.column_names.index("text"), "text", text)


def _only(table: pa.Table, name: str, allowed: Collection[str]) -> pa.Table:
    """A table in its documented schema, with every other column than these empty."""
    columns = []
    for column in SCHEMAS[name]:
        if column.name in allowed:
            columns.append(table[column.name])
        else:
            columns.append(pa.nulls(len(table), column.type) if column.nullable else pa.repeat("", len(table)))
    return pa.table(columns, schema=SCHEMAS[name])


def _published_lines(clips: pa.Table) -> pa.Array:
    """The lines whose text goes with a clip. A labelled clip is a part of its line, and its text may be a label."""
    if "label" in clips.column_names:
        return pa.array([], pa.string())
    clips = clips.filter(pc.field("text") != "")
    indices = clips["utterance_indices"].combine_chunks()
    return _line_names(clips["recording_id"].take(pc.list_parent_indices(indices)), indices.flatten()).combine_chunks()


def _line_names(recording_ids: pa.ChunkedArray, indices: pa.Array) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(recording_ids, indices.cast(pa.string()), ":")


def _public_utterances(
    release: Release, is_public: pc.Expression, models: Mapping[str, str], published_lines: pa.Array
) -> Iterator[pa.Table]:
    """Words and phones spell out a line, so only the published lines keep them."""
    for table in release.read_in_pieces("utterances"):
        table = table.filter(is_public).combine_chunks()
        if len(table):
            is_published = pc.is_in(_line_names(table["recording_id"], table["utterance_index"]), published_lines)
            rows = pc.if_else(is_published, pa.array(np.arange(len(table))), None)
            changed = {name: table[name].take(rows) for name in WORD_COLUMNS}
            changed["votes"] = _with_public_voters(table["votes"].chunk(0), models)
            public = _only(table, "utterances", _UTTERANCE_COLUMNS)
            for name, column in changed.items():
                at = public.column_names.index(name)
                public = public.set_column(at, public.field(at), column.cast(public.field(at).type))
            yield public


def _with_public_voters(votes: pa.ListArray, models: Mapping[str, str]) -> pa.ListArray:
    numbers = pc.index_in(votes.values.field("model"), pa.array(list(models), pa.string()))
    voters = pa.array(list(models.values()), pa.string()).take(numbers)
    values = pa.StructArray.from_arrays([voters, *map(votes.values.field, _SPAN)], ["model", *_SPAN])
    return pa.ListArray.from_arrays(votes.offsets, values, mask=votes.is_null())
