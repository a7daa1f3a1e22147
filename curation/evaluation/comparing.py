"""`evaluate`: releases side by side, overall and by age, corpus and utterance length."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from childes_aligned.builder.clips.tables import in_order, is_among, of_configs
from childes_aligned.builder.clips.unusable import OnFault
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.audit.summary import audit_summary
from childes_aligned.curation.evaluation.boundaries import (
    BOUNDARY_HEADINGS,
    Boundaries,
    Key,
    Truth,
    boundary_cells,
    child_lines,
    read_truth,
    score,
    spans_of,
)
from childes_aligned.curation.evaluation.by_child import CHILD_SCHEMA, child_table, child_table_text
from childes_aligned.curation.evaluation.judging import judged
from childes_aligned.curation.evaluation.metric import bounded_wer
from childes_aligned.curation.evaluation.text_table import text_table
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.word_errors import Errors, count_errors
from childes_aligned.metadata.children.ages import age_band
from childes_aligned.metadata.errors import UsageError, warn
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, language_named
from childes_aligned.metadata.records import UNINTELLIGIBLE, Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path
from childes_aligned.metadata.tables.saving import save_table
from childes_aligned.metadata.transcripts.chat_lines import speech_of

GROUPINGS = ("age", "corpus", "length")
_LENGTHS = ((8, "8 or more"), (4, "4 to 7"), (2, "2 to 3"), (0, "1 word"))


class Row(NamedTuple):
    release: str
    by: str  # "all", or one of GROUPINGS
    group: str
    clips: int
    hours: float
    bounded_wer_pct: float | None
    boundaries: Boundaries | None


@dataclass(frozen=True)
class Evaluation:
    rows: list[Row]
    judge: str | None
    by_child: pa.Table  # speech time, turns and yield, for each release, child and role
    audits: Mapping[str, str]  # what a listener's audit found, for each release that has one

    def save(self, path: StrPath) -> None:
        """Save the table by child."""
        save_table(self.by_child, path)

    def __str__(self) -> str:
        sections = [self._table(by) for by in ("all", *GROUPINGS)]
        sections.append(child_table_text(self.by_child))
        sections += [f"Audit of {name}: {found}" for name, found in self.audits.items()]
        if self.judge:
            sections.insert(0, f"Bounded WER is that of {self.judge} on the cut clips.")
        return "\n\n".join(sections)

    def _table(self, by: str) -> str:
        rows = [row for row in self.rows if row.by == by]
        rows.sort(key=lambda row: (not row.group.startswith("under"), row.group))
        cells = []
        for row in rows:
            wer = "" if row.bounded_wer_pct is None else f"{row.bounded_wer_pct:.1f}"
            cells.append(
                [row.release, row.group, f"{row.clips:,}", f"{row.hours:.3f}", wer, *boundary_cells(row.boundaries)]
            )
        return text_table(["Release", by.title(), "Clips", "Hours", "Bounded WER %", *BOUNDARY_HEADINGS], cells)


@dataclass
class _Group:
    """What is gathered for one row of the evaluation."""

    clips: int = 0
    ms: int = 0
    errors: list[Errors] = field(default_factory=list)
    truth: list[Truth] = field(default_factory=list)


def evaluate(
    releases: Sequence[StrPath] | Mapping[str, StrPath | Release],
    *,
    media_root: StrPath | None = None,
    truth: StrPath | None = None,
    judge: str = "granite",
    config: str = "general",
    skip_missing: bool = False,
    jobs: int | None = None,
) -> Evaluation:
    """Hours; with `media_root`, the bounded WER of `judge` on the clips; and with `truth`, the boundary error."""
    named = releases if isinstance(releases, Mapping) else {str(release): release for release in releases}
    opened = {name: open_release(release) for name, release in named.items()}
    lines = child_lines(read_truth(user_path(truth))) if truth else []
    model = Model.named(judge) if media_root else None
    ages = {
        r["recording_id"]: age_band(r["age_months"])
        for release in opened.values()
        for r in release.clips.group_by(["recording_id", "age_months"]).aggregate([]).to_pylist()
    }
    rows: list[Row] = []
    for name, release in opened.items():
        if truth and not {line.recording_id for line in lines} & set(release.places):
            raise UsageError(f"{truth} has no child's line of any recording in {name}. Are the ids from the same root?")
        if model and model.name in release.making.models:
            warn(f"{model.name} took part in making {name}, so it will flatter it. Choose a judge that did not.")
        clips = in_order(of_configs(release.clips, [config])) if release.configs else release.clips
        heard: dict[tuple[str, Span], str] = {}
        if model and media_root and len(clips):
            clips, heard = judged(release, clips, MediaRoot(media_root), model, OnFault.of(skip_missing), Workers(jobs))
        rows += _rows(name, release, clips, heard, lines, ages)
    children = [child_table(name, release, config) for name, release in opened.items()]
    by_child = pa.concat_tables([CHILD_SCHEMA.empty_table(), *children])
    audits = {name: found for name, release in opened.items() if (found := audit_summary(release))}
    return Evaluation(rows, model.source if model else None, by_child, audits)


def _rows(
    name: str,
    release: Release,
    clips: pa.Table,
    heard: Mapping[tuple[str, Span], str],
    truth: Sequence[Truth],
    ages: Mapping[str, str],
) -> Iterator[Row]:
    groups: dict[tuple[str, str], _Group] = defaultdict(_Group)
    groups["all", ""] = _Group()
    columns = ["recording_id", "start_ms", "end_ms", "text", "corpus", "age_months", "language"]
    for recording_id, start_ms, end_ms, written, corpus, months, code in _values(clips.select(columns)):
        span = Span(start_ms, end_ms)
        language = code or DEFAULT_LANGUAGE.code
        words = speech_of(written, language).words
        text = heard.get((recording_id, span))
        errors = None
        # A clip with unintelligible speech has no reference to be scored against.
        if text is not None and UNINTELLIGIBLE not in words:
            errors = count_errors(" ".join(words), text, language_named(language))
        for key in _keys(age_band(months), corpus, len(words)):
            groups[key].clips += 1
            groups[key].ms += span.duration_ms
            if errors:
                groups[key].errors.append(errors)
    lengths = _line_lengths(release, truth)
    for line in truth:
        corpus = place.corpus if (place := release.places.get(line.recording_id)) else "unknown"
        for key in _keys(ages.get(line.recording_id, "unknown"), corpus, lengths.get(line.key, 0)):
            groups[key].truth.append(line)
    found = spans_of(release) if truth else {}
    for (by, value), group in groups.items():
        wer = bounded_wer(group.errors)
        wer_pct = None if wer is None else 100 * wer
        boundaries = score(found, group.truth) if group.truth else None
        yield Row(name, by, value, group.clips, group.ms / 3_600_000, wer_pct, boundaries)


def _values(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    """Row by row, without holding all of them as Python objects."""
    for batch in table.to_batches(10_000):
        yield from zip(*batch.to_pydict().values(), strict=True)


def _line_lengths(release: Release, truth: Sequence[Truth]) -> dict[Key, int]:
    """The number of words in each line of the recordings that have true times."""
    if not truth:
        return {}
    lines = release.read("utterances", is_among("recording_id", {line.recording_id for line in truth}))
    rows = lines.select(["recording_id", "utterance_index", "text"]).to_pylist()
    return {(row["recording_id"], row["utterance_index"]): len(speech_of(row["text"]).words) for row in rows}


@functools.lru_cache(maxsize=4096)
def _keys(band: str, corpus: str, words: int) -> tuple[tuple[str, str], ...]:
    length = next(label for least, label in _LENGTHS if words >= least)
    return ("all", ""), *zip(GROUPINGS, (band, corpus, length), strict=True)
