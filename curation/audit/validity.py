"""Whether an audit still describes a release, which may have been made again since."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.curation.audit.population import LINE_KEY
from childes_aligned.curation.audit.records import Audit
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import LineStatus

_MOST_CHANGE = 0.05  # the share of the lines that may be new or may have moved, as after a transcript is mended


def current_audit(audits: Sequence[Audit], release: Release, population: pa.Table) -> Audit | None:
    """The newest audit of the times that the release has. Listeners' edits since then do not count as a change."""
    edited = _edited_lines(release) if audits else set()
    return next((audit for audit in reversed(audits) if _describes(audit, population, edited)), None)


def _describes(audit: Audit, population: pa.Table, edited: set[tuple[str, int]]) -> bool:
    if len(population) > (1 + _MOST_CHANGE) * audit.population:
        return False
    starts = pa.array([line.span.start_ms for line in audit.sample], pa.int64())
    recordings = {line.recording_id for line in audit.sample}
    candidates = population.filter(is_among("recording_id", recordings) & pc.field("start_ms").isin(starts))
    present = {(row["recording_id"], Span(row["start_ms"], row["end_ms"])) for row in candidates.to_pylist()}
    changed = sum(
        (line.recording_id, line.span) not in present and (line.recording_id, line.utterance_index) not in edited
        for line in audit.sample
    )
    return changed <= _MOST_CHANGE * len(audit.sample)


def _edited_lines(release: Release) -> set[tuple[str, int]]:
    accepted = release.utterances.select([*LINE_KEY, "status"]).filter(pc.field("status") == LineStatus.REVIEWED)
    rejected = release.left_out.filter(pc.field("reason") == Reason.REJECTED)
    rows = [*accepted.to_pylist(), *rejected.select(LINE_KEY).to_pylist()]
    return {(row["recording_id"], row["utterance_index"]) for row in rows}
