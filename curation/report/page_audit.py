"""The audit of one release, as the page starts it, hears it and shows it."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.audit.estimates import Part, figures_of
from childes_aligned.curation.audit.population import population_of
from childes_aligned.curation.audit.records import Audit, AuditVerdict, SampledLine
from childes_aligned.curation.audit.sampling import draw_audit
from childes_aligned.curation.audit.storage import read_audits, row_of_line, write_audits
from childes_aligned.curation.audit.summary import sentences_of
from childes_aligned.curation.audit.validity import current_audit
from childes_aligned.curation.report.line_table import LineKey, LineTable
from childes_aligned.curation.report.shared_file import ConflictError, SharedFile
from childes_aligned.metadata.errors import UsageError


class PageAudit:
    def __init__(self, lines: LineTable, path: Path) -> None:
        self.file = SharedFile(path, read_audits, write_audits)
        self._lines = lines
        self._known: tuple[object, str | None] = ((), None)
        self.file.read()  # a file that is not ours is refused before anything is added to it

    def describe(self) -> dict[str, Any]:
        audit = self._current()
        return {
            "path": str(self.file.path),
            "is_outdated": audit is None and bool(self.file.read()),
            "key": audit and audit.key,
            "seed": audit and audit.seed,
            "sample": [self._describe_line(line) for line in audit.sample] if audit else [],
        }

    def figures(self) -> dict[str, Any] | None:
        if (audit := self._current()) is None:
            return None
        figures = figures_of(audit)
        return {
            "sentences": sentences_of(figures),
            "whole": _describe_part("All lines", figures.whole),
            "by_age": [_describe_part(band, part) for band, part in figures.by_age.items()],
            "by_min_confidence": [_describe_part(f"{n:g}", part) for n, part in figures.by_min_confidence.items()],
        }

    def errors(self) -> list[LineKey]:
        audit = self._current()
        errors = (line for line in audit.sample if line.is_error) if audit else ()
        return [(line.recording_id, self._index_now(line)) for line in errors]

    def start(self, seed: int, size: int) -> None:
        """An audit with this seed of the same lines goes on, and keeps its verdicts. Other audits stay in the file."""
        new = draw_audit(self._population, self._lines.release.version, seed, size)
        with self.file.held():
            audits = self.file.read()
            if begun := next((audit for audit in audits if audit.key == new.key), None):
                new = begun._replace(sample=(*begun.sample, *new.sample[len(begun.sample) :]))
            self.file.write([*(audit for audit in audits if audit.key != new.key), new])

    def save(self, row: Mapping[str, Any]) -> None:
        """Put one verdict into the file, unless the line has another by now than the one that the page `expected`."""
        position = row["position"]
        if row["verdict"] not in (None, *AuditVerdict):
            raise UsageError(f"{row['verdict']!r} is no verdict.")
        verdict = row["verdict"] and AuditVerdict(row["verdict"])
        with self.file.held():
            audits = self.file.read()
            audit = next((audit for audit in audits if audit.key == row["audit"]), None)
            if audit is None or position not in range(len(audit.sample)):
                raise UsageError(f"The verdict was not saved, because its audit is no longer in {self.file.path}.")
            if audit.sample[position].verdict not in (row["expected"], verdict):
                raise ConflictError("Another tab or listener has judged this line.", audit.sample[position].verdict)
            sample = list(audit.sample)
            sample[position] = sample[position]._replace(verdict=verdict)
            self.file.write([audit._replace(sample=tuple(sample)) if own is audit else own for own in audits])

    @cached_property
    def _population(self) -> pa.Table:
        return population_of(self._lines.release)

    def _current(self) -> Audit | None:
        """Which audit describes the release is worked out again only when a sample has changed."""
        audits = self.file.read()
        samples = tuple((audit.key, len(audit.sample)) for audit in audits)
        if samples != self._known[0]:
            found = current_audit(audits, self._lines.release, self._population) if audits else None
            self._known = (samples, found.key if found else None)
        return next((audit for audit in audits if audit.key == self._known[1]), None)

    def _describe_line(self, line: SampledLine) -> dict[str, Any]:
        index = self._index_now(line)
        row = self._lines.find((line.recording_id, index))
        text = "" if row is None else self._lines.table["text"][row].as_py()
        return row_of_line(line) | {"utterance_index": index, "text": text}

    def _index_now(self, line: SampledLine) -> int:
        """The sample may be of an earlier version, whose lines had other numbers."""
        starts = self._lines.lines_of(line.recording_id)["start_ms"]
        with_its_start: list[int] = pc.indices_nonzero(pc.equal(starts, line.span.start_ms)).to_pylist()
        return min(with_its_start, key=lambda index: abs(index - line.utterance_index), default=line.utterance_index)


def _describe_part(name: str, part: Part) -> dict[str, Any]:
    return {"name": name, "lines": part.lines, "heard": part.heard, "errors": part.errors and part.errors._asdict()}
