"""Every line of a release, with what became of it, in columns that can be filtered at once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from childes_aligned.builder.clips.tables import of_configs
from childes_aligned.curation.audit.population import age_bands, lines_in
from childes_aligned.curation.history.lines import PlainLine
from childes_aligned.metadata.errors import ReleaseError, UsageError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
LineKey = tuple[str, int]  # a recording's id and a line's index

# How far a line has come. After these two, there is a stage for each config: the line is in one of its clips.
UNTIMED = 0
TIMED = 1
FIRST_CLIP_STAGE = 2


class Labels(NamedTuple):
    """A column of few different values. Each line has a position in `names`, or -1 if it has no value."""

    names: list[str]
    codes: Numbers

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> "Labels":
        names = pc.unique(column).drop_null().sort()
        return cls(names.to_pylist(), _positions(column, names))

    def is_equal(self, name: str) -> Mask:
        if name not in self.names:
            return np.zeros(len(self.codes), bool)
        return np.asarray(self.codes == self.names.index(name))

    def at(self, row: int) -> str | None:
        return self.names[self.codes[row]] if self.codes[row] >= 0 else None

    def counts(self, among: Mask) -> dict[str, int]:
        counts = np.bincount(self.codes[among & (self.codes >= 0)], minlength=len(self.names))
        return {name: count for name, count in zip(self.names, counts.tolist(), strict=True) if count}


class LineTable:
    """The lines are in the order of their recordings and indices. A line's position is its row."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.recordings = Labels.of(release.utterances["recording_id"])
        self.table = release.utterances
        order = np.lexsort((self.table["utterance_index"].to_numpy(), self.recordings.codes))
        if (np.diff(order) < 0).any():
            self.table = self.table.take(order)
            self.recordings = self.recordings._replace(codes=self.recordings.codes[order])
        self._numbers = {name: number for number, name in enumerate(self.recordings.names)}
        self._first_rows = np.searchsorted(self.recordings.codes, np.arange(len(self._numbers) + 1))
        indices = np.arange(len(self.table)) - self._first_rows[self.recordings.codes]
        if (indices != self.table["utterance_index"].to_numpy()).any():
            raise ReleaseError(f"{release.path_of('utterances.parquet')} lacks or repeats some lines of a recording.")

    def __len__(self) -> int:
        return len(self.table)

    def rows_of(self, recording_id: str) -> range:
        if (number := self._numbers.get(recording_id)) is None:
            return range(0)
        return range(self._first_rows[number], self._first_rows[number + 1])

    def find(self, key: LineKey) -> int | None:
        recording_id, index = key
        rows = self.rows_of(recording_id)
        return rows[index] if 0 <= index < len(rows) else None

    def require(self, key: LineKey) -> int:
        if (row := self.find(key)) is None:
            raise UsageError(f"This release has no line {key[1]} of {key[0]}.")
        return row

    def lines_of(self, recording_id: str) -> pa.Table:
        rows = self.rows_of(recording_id)
        return self.table.slice(rows.start, len(rows))

    def plain_lines(self, recording_id: str) -> list[PlainLine]:
        columns = self.lines_of(recording_id).select(["speaker", "text", "bullet_start_ms", "bullet_end_ms"])
        return [
            (speaker, text, None if start_ms is None else Span(start_ms, end_ms))
            for speaker, text, start_ms, end_ms in zip(*columns.to_pydict().values(), strict=True)
        ]

    def mask_of(self, keys: list[LineKey]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[[row for key in keys if (row := self.find(key)) is not None]] = True
        return mask

    @cached_property
    def statuses(self) -> Labels:
        return Labels.of(self.table["status"])

    @cached_property
    def stages(self) -> Numbers:
        stages = np.where(pc.is_valid(self.table["start_ms"]).to_numpy(), TIMED, UNTIMED)
        for number, config in enumerate(self.release.configs):
            rows = self._rows_named_in(lines_in(of_configs(self.release.clips, [config]), []))
            stages[rows[rows >= 0]] = FIRST_CLIP_STAGE + number
        return stages

    @cached_property
    def reasons(self) -> Labels:
        """Why a line is in no clip or, if the reason names a config, in no clip of that config."""
        left_out = self.release.left_out
        of_one_config = pc.binary_join_element_wise(left_out["config"], left_out["reason"], ": ")
        reasons = Labels.of(pc.coalesce(of_one_config, left_out["reason"]))
        rows = self._rows_named_in(left_out)
        codes = np.full(len(self), -1)
        codes[rows[rows >= 0]] = reasons.codes[rows >= 0]
        return reasons._replace(codes=codes)

    @cached_property
    def is_chosen(self) -> Mask:
        """The lines that clips were to be made of, which by default are the target child's."""
        return np.asarray((self.stages >= FIRST_CLIP_STAGE) | (self.reasons.codes >= 0))

    @cached_property
    def children(self) -> Labels:
        children = Labels.of(self._speakers_with_clips["child_id"])
        return children._replace(codes=np.append(children.codes, -1)[self._speaker_of_line])

    @cached_property
    def age_bands(self) -> Numbers:
        """A position in AGE_BANDS for each line."""
        months = pa.chunked_array([*self._speakers_with_clips["age_months"].chunks, pa.nulls(1, pa.float64())])
        return age_bands(months)[self._speaker_of_line]

    @cached_property
    def _speakers_with_clips(self) -> pa.Table:
        """Only clips say who a child is. So the child of a recording that has no clip is unknown."""
        columns = ["recording_id", "speaker", "child_id", "age_months"]
        return self.release.clips.group_by(columns, use_threads=False).aggregate([])

    @cached_property
    def _speaker_of_line(self) -> Numbers:
        """A row of `_speakers_with_clips` for each line, or -1. A speaker with no clip takes any of the recording's."""
        speakers = Labels.of(self.table["speaker"])
        speaker_numbers = {name: number for number, name in enumerate(speakers.names)}
        rows = np.full((len(self._numbers), len(speakers.names)), -1)
        for row, speaker in enumerate(self._speakers_with_clips.to_pylist()):
            if speaker["recording_id"] in self._numbers and speaker["speaker"] in speaker_numbers:
                own = rows[self._numbers[speaker["recording_id"]]]
                own[own < 0] = row
                own[speaker_numbers[speaker["speaker"]]] = row
        return np.asarray(rows[self.recordings.codes, speakers.codes])

    def _rows_named_in(self, table: pa.Table) -> Numbers:
        """The row of the line that each row of another table names, or -1."""
        recordings = _positions(table["recording_id"], pa.array(self.recordings.names, pa.string()))
        indices = pc.fill_null(table["utterance_index"], -1).to_numpy()
        rows = self._first_rows[recordings] + indices
        is_line = (recordings >= 0) & (indices >= 0) & (rows < self._first_rows[recordings + 1])
        return np.where(is_line, rows, -1)


def _positions(column: pa.Array | pa.ChunkedArray, names: pa.Array) -> Numbers:
    return np.asarray(pc.fill_null(pc.index_in(column, names), -1).to_numpy(), np.int64)
