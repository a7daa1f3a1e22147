"""Scoring utterance times against true ones."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import read_rows
from childes_aligned.metadata.tables.time_units import TIME_COLUMNS, read_spans

EXACT_MS = 250
_COLUMNS = {
    "recording_id": ("recordingid", "recording"),
    "utterance_index": ("utteranceindex", "index"),
    "speaker": ("speaker",),
    "words": ("words",),
    **TIME_COLUMNS,
}
Key = tuple[str, int]


class Truth(NamedTuple):
    recording_id: str
    utterance_index: int
    speaker: str
    has_words: bool
    span: Span | None  # None: the line was never spoken

    @property
    def key(self) -> Key:
        return self.recording_id, self.utterance_index


class Boundaries(NamedTuple):
    lines: int
    kept_pct: float  # given times, of those spoken
    exact_pct: float  # both edges within 250 ms, of those spoken
    wrong_pct: float  # under half overlap with the truth, or never spoken, of those given times
    error_ms: float  # mean absolute error of an edge

    def __str__(self) -> str:
        return " / ".join(boundary_cells(self))


BOUNDARY_HEADINGS = ("Kept %", "Exact %", "Wrong %", "Error, ms")


def boundary_cells(figures: Boundaries | None) -> list[str]:
    if figures is None:
        return [""] * len(BOUNDARY_HEADINGS)
    return [
        f"{figures.kept_pct:.0f}",
        f"{figures.exact_pct:.0f}",
        f"{figures.wrong_pct:.1f}",
        f"{figures.error_ms:.0f}",
    ]


def read_truth(path: Path) -> list[Truth]:
    source = Source.of(path)
    table = read_rows(source, _COLUMNS, [["recording_id"], ["utterance_index"], ["start_ms"], ["end_ms"]])
    numbered = list(table.rows)
    truth = []
    for (line, row), span in zip(
        numbered, read_spans(str(path), table, [row for _, row in numbered], None), strict=True
    ):
        try:
            index = int(float(row["utterance_index"]))
            if span is None and (row["start_ms"] + row["end_ms"]).strip():
                raise ValueError(row)
        except (ValueError, OverflowError):
            raise InputError(f"{path}, line {line}: the index or the times are not numbers.") from None
        speaker = row.get("speaker", "CHI").strip().upper()
        truth.append(Truth(row["recording_id"].strip(), index, speaker, row.get("words", "").strip() != "0", span))
    return truth


def spans_of(release: Release) -> dict[Key, Span]:
    rows = release.utterances.select(["recording_id", "utterance_index", "start_ms", "end_ms"]).drop_null().to_pydict()
    return {(name, index): Span(start, end) for name, index, start, end in zip(*rows.values(), strict=True)}


def child_lines(truth: Iterable[Truth]) -> list[Truth]:
    return [row for row in truth if row.speaker == "CHI" and row.has_words]


def is_exact(found: Span, true: Span | None) -> bool:
    return true is not None and max(abs(a - b) for a, b in zip(found, true, strict=True)) <= EXACT_MS


def is_wrong(found: Span, true: Span | None) -> bool:
    if true is None:
        return True
    union_ms = max(found.end_ms, true.end_ms) - min(found.start_ms, true.start_ms)
    return 2 * found.overlap_ms(true) < union_ms


def score(found: Mapping[Key, Span], truth: Iterable[Truth]) -> Boundaries:
    pairs = [(found.get(row.key), row.span) for row in truth]
    spoken = sum(true is not None for _, true in pairs)
    given = [(span, true) for span, true in pairs if span]
    errors = [(abs(span.start_ms - true.start_ms) + abs(span.end_ms - true.end_ms)) / 2 for span, true in given if true]
    return Boundaries(
        lines=spoken,
        kept_pct=100 * len(errors) / max(spoken, 1),
        exact_pct=100 * sum(is_exact(*pair) for pair in given) / max(spoken, 1),
        wrong_pct=100 * sum(is_wrong(*pair) for pair in given) / max(len(given), 1),
        error_ms=sum(errors) / max(len(errors), 1),
    )
