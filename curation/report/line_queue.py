"""The queue of lines to hear: which lines pass the listener's filters, and in what order."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.report.line_table import (
    FIRST_CLIP_STAGE,
    UNTIMED,
    LineKey,
    LineTable,
    Mask,
    Numbers,
)
from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.statuses import LineStatus

PAGE_ROWS = 100
_ROWS_BEFORE_PLACE = 20
_LONGEST_SEARCH = 200
_MARKS_INSIDE_WORDS = "[():^]"  # CHAT's marks for a part left out, a drawl and a pause, as in (be)cause
_NOT_IN_A_WORD = r"[^\pL\pM\pN'’]"
_ROW_COLUMNS = ["recording_id", "utterance_index", "speaker", "text", "start_ms", "end_ms", "confidence"]

# The statuses by which lines can be filtered, other than those of LineStatus.
IN_A_CLIP = "in a clip"
LEFT_OUT = "left out"
UNREVIEWED = "unreviewed"
ACCEPTED = "accepted"
REJECTED = "rejected"
MISFIT = "misfit"
AUDIT_ERROR = "audit error"


class QueueFilters(NamedTuple):
    """An empty value lets every line pass."""

    words: str = ""
    within: str = ""  # a recording's id
    child: str = ""
    age: str = ""
    status: str = ""
    reason: str = ""
    everyone: str = ""  # if it is set, the other speakers' lines pass too
    in_order: str = ""  # if it is set, the lines come as in their transcripts


class Queue:
    """`marks` are the lines that have each status that comes of the listener's work, and so changes all the time."""

    def __init__(self, lines: LineTable) -> None:
        self._lines = lines
        self._row_columns = lines.table.select(_ROW_COLUMNS)
        self._votes = np.asarray(pc.fill_null(pc.list_value_length(lines.table["votes"]), 0).to_numpy())
        self._by_doubt = _by_doubt(lines, self._votes)
        self._passing = lru_cache(maxsize=4)(self._find_passing)

    def page(
        self, filters: QueueFilters, marks: Mapping[str, Mask], place: LineKey | None, first: int | None
    ) -> dict[str, Any]:
        """Some lines of the queue: from a position, or else around the listener's place, or else the first undone."""
        place_row = self._lines.find(place) if place else None
        rows, of_any_mark = self._rows(filters, marks, place_row)
        if first is None:
            is_wanted = marks[UNREVIEWED][rows] if place_row is None else rows == place_row
            first = int(np.argmax(is_wanted)) - _ROWS_BEFORE_PLACE if len(rows) else 0
        first = max(0, min(first, len(rows) - PAGE_ROWS))
        return {
            "total": len(rows),
            "first": first,
            "lines": [self._describe(row) for row in rows[first : first + PAGE_ROWS].tolist()],
            "to_review": len(of_any_mark),
            "reviewed": int(np.count_nonzero(~marks[UNREVIEWED][of_any_mark])),
        }

    def next_unreviewed(
        self, filters: QueueFilters, marks: Mapping[str, Mask], place: LineKey | None
    ) -> dict[str, Any] | None:
        """After the end of the queue, the search goes on from its start."""
        place_row = self._lines.find(place) if place else None
        rows, _ = self._rows(filters, marks, place_row)
        if place_row is not None and (rows == place_row).any():
            position = int(np.argmax(rows == place_row))
            rows = np.concatenate([rows[position + 1 :], rows[: position + 1]])
        undone = rows[marks[UNREVIEWED][rows]]
        return self._describe(int(undone[0])) if len(undone) else None

    def _rows(self, filters: QueueFilters, marks: Mapping[str, Mask], place_row: int | None) -> tuple[Numbers, Numbers]:
        """The queue's rows, and those that it would have with no filter on the listener's work."""
        if filters.status not in marks:
            rows = self._passing(filters)
            return rows, rows
        # A listener's work on another speaker's line must not be hidden.
        everyone = filters.everyone if filters.status == UNREVIEWED else "yes"
        rows = self._passing(filters._replace(status="", everyone=everyone))
        # The listener's place stays in the queue, even if it has just ceased to pass.
        marked = rows[marks[filters.status][rows] | (rows == place_row)]
        return marked, rows if filters.status == UNREVIEWED else marked

    def _find_passing(self, filters: QueueFilters) -> Numbers:
        lines = self._lines
        passes = np.ones(len(lines), bool) if filters.everyone else lines.is_chosen.copy()
        if filters.within:
            passes &= lines.recordings.is_equal(filters.within)
        if filters.child:
            passes &= lines.children.is_equal(filters.child)
        if filters.age:
            passes &= lines.age_bands == (AGE_BANDS.index(filters.age) if filters.age in AGE_BANDS else -1)
        if filters.reason:
            passes &= lines.reasons.is_equal(filters.reason)
        if filters.status == IN_A_CLIP:
            passes &= lines.stages >= FIRST_CLIP_STAGE
        elif filters.status == LEFT_OUT:
            passes &= lines.stages < FIRST_CLIP_STAGE
        elif filters.status:
            passes &= lines.statuses.is_equal(filters.status)
        if len(filters.words) > _LONGEST_SEARCH:
            raise UsageError(f"A search has at most {_LONGEST_SEARCH} characters.")
        for word in re.sub(_MARKS_INSIDE_WORDS, "", filters.words).split():
            passes &= pc.match_substring_regex(self._plain_text, _pattern(word), ignore_case=True).to_numpy()
        return np.flatnonzero(passes) if filters.in_order else self._by_doubt[passes[self._by_doubt]]

    @cached_property
    def _plain_text(self) -> pa.ChunkedArray:
        return pc.replace_substring_regex(self._lines.table["text"], _MARKS_INSIDE_WORDS, "")

    def _describe(self, row: int) -> dict[str, Any]:
        return {**self._row_columns.slice(row, 1).to_pylist()[0], "votes": int(self._votes[row])}


def _by_doubt(lines: LineTable, votes: Numbers) -> Numbers:
    """The timed lines come first, least sure first. Then come the others, those nearest to having times first."""
    confidence = pc.fill_null(lines.table["confidence"], 0).to_numpy()
    sureness = confidence + votes  # a method gives one or the other
    sureness[lines.statuses.is_equal(LineStatus.REVIEWED)] = np.inf
    is_untimed = lines.stages == UNTIMED
    return np.lexsort((np.where(is_untimed, -sureness, sureness), is_untimed))


def _pattern(word: str) -> str:
    """A whole word, in which a star stands for any letters."""
    letters = r"[\pL\pM\pN'’]*".join(re.escape(part) for part in word.split("*"))
    return f"(^|{_NOT_IN_A_WORD}){letters}($|{_NOT_IN_A_WORD})"
