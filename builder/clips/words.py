"""The words and phones of each clip, timed from the clip's own start."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import TIMED_TEXTS

WORD_COLUMNS = ("words", "phones")
_LINE = ["recording_id", "utterance_index"]


def with_words(release: Release, clips: pa.Table, required: bool = True) -> pa.Table:
    """The clips with a column of `words`, and one of `phones`, if the release has them.

    A clip's value is null unless each of its lines has times for them.
    """
    is_timed = pc.field("words").is_valid() & is_among("recording_id", pc.unique(clips["recording_id"]).to_pylist())
    lines = release.read("utterances", is_timed, [*_LINE, *WORD_COLUMNS])
    if not len(lines):
        if required:
            raise UsageError(
                f"{release.folder} has no word times for these clips. Curate with the default method, or with --phones."
            )
        return clips
    clip_numbers, line_numbers = _lines_of_clips(clips, lines)
    for name in WORD_COLUMNS:
        if lines[name].null_count < len(lines):
            pieces = lines[name].combine_chunks().take(line_numbers)
            clips = clips.append_column(name, _by_clip(clips, clip_numbers, pieces))
    return clips


def _lines_of_clips(clips: pa.Table, lines: pa.Table) -> tuple[NDArray[np.int64], pa.Array]:
    """For each line of each clip, in order, the clip's row and the line's. That is null if `lines` lacks it."""
    indices = clips["utterance_indices"].combine_chunks()
    clip_numbers = pc.list_parent_indices(indices)
    wanted = pa.table([clips["recording_id"].take(clip_numbers), indices.flatten()], _LINE)
    wanted = wanted.append_column("order", pa.array(np.arange(len(wanted))))
    present = lines.select(_LINE).append_column("row", pa.array(np.arange(len(lines))))
    return clip_numbers.to_numpy(), wanted.join(present, _LINE).sort_by("order")["row"].combine_chunks()


def _by_clip(clips: pa.Table, clip_numbers: NDArray[np.int64], pieces: pa.ListArray) -> pa.ListArray:
    """Join the lists of each clip's lines. A keyword's clip is only part of its line, and gets only that part."""
    is_complete = np.bincount(clip_numbers, minlength=len(clips)) > 0
    is_complete[clip_numbers[pieces.is_null().to_numpy(zero_copy_only=False)]] = False
    owners = clip_numbers[pc.list_parent_indices(pieces).to_numpy()]
    items = pieces.flatten()
    origins = clips["start_ms"].to_numpy()[owners]
    lengths = clips["end_ms"].to_numpy()[owners] - origins
    starts = items.field("start_ms").to_numpy() - origins
    ends = items.field("end_ms").to_numpy() - origins
    kept = is_complete[owners] & (starts < lengths) & (ends > 0)
    values = pa.StructArray.from_arrays(
        [items.field("text").filter(kept), np.maximum(starts, 0)[kept], np.minimum(ends, lengths)[kept]],
        fields=list(TIMED_TEXTS.value_type),
    )
    offsets = np.append(0, np.cumsum(np.bincount(owners[kept], minlength=len(clips))))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values, mask=pa.array(~is_complete))
