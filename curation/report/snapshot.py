"""What the page is told of one version of a release, a piece at a time, so that one of any size opens at once."""

import contextlib
from pathlib import Path
from typing import Any

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.clips.retimed_words import retimed_words
from childes_aligned.curation.history.edits import EDITS_FORMAT, EditVerdict, encoded_lines, lines_key
from childes_aligned.curation.report import line_queue
from childes_aligned.curation.report.line_table import LineKey, LineTable, Mask
from childes_aligned.curation.report.overview import overview_of
from childes_aligned.curation.report.page_audit import PageAudit
from childes_aligned.curation.report.page_edits import PageEdits, row_of_misfit
from childes_aligned.curation.report.sounds import Sounds
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import SHORTEST_LINE_MS, Span, Word
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest

_LINE_COLUMNS = ["speaker", "text", "start_ms", "end_ms", "bullet_start_ms", "bullet_end_ms"]


class Snapshot:
    """All its tables are read at once, so that none comes from a later version."""

    def __init__(self, release: Release, root: MediaRoot, edits: Path, audits: Path) -> None:
        self.lines = LineTable(release)
        self.queue = line_queue.Queue(self.lines)
        self.edits = PageEdits(self.lines, edits)
        self.audit = PageAudit(self.lines, audits)
        self.sounds = Sounds(release, root)
        self.overview = overview_of(self.lines) | {
            "edits_path": str(edits),
            "edits_key": digest(str(edits)),
            "edits_format": EDITS_FORMAT,
            "shortest_line_ms": SHORTEST_LINE_MS,
        }

    def open_first_media(self) -> None:
        """Checking and indexing a file takes a moment, which can pass while the listener opens the browser."""
        if line := self.queue.next_unreviewed(line_queue.QueueFilters(), self.marks(), None):
            with contextlib.suppress(ChildesAlignedError, OSError):  # the page says why when it asks for the sound
                self.sounds.samples(line["recording_id"], Span(0, 1))

    def all_edits(self) -> dict[str, Any]:
        return {"edits": self.edits.rows(), "misfits": [row_of_misfit(misfit) for misfit in self.edits.misfits()]}

    def marks(self) -> dict[str, Mask]:
        """The lines that have each status that comes of the listener's work."""
        accepted = self.lines.mask_of(self.edits.lines_with(EditVerdict.ACCEPT))
        rejected = self.lines.mask_of(self.edits.lines_with(EditVerdict.REJECT))
        misfits = [(one.recording_id, one.nearest_line) for one in self.edits.misfits() if one.nearest_line is not None]
        return {
            line_queue.UNREVIEWED: ~(accepted | rejected),
            line_queue.ACCEPTED: accepted,
            line_queue.REJECTED: rejected,
            line_queue.MISFIT: self.lines.mask_of(misfits),
            line_queue.AUDIT_ERROR: self.lines.mask_of(self.audit.errors()),
        }

    def recording(self, recording_id: str) -> dict[str, Any]:
        """A whole transcript, by columns. The page sends its hashes back with each edit."""
        rows = self.lines.rows_of(recording_id)
        hashes = self.edits.version_of(recording_id).hashes
        return {
            "duration_ms": self.sounds.duration_ms(recording_id),
            "transcript": encoded_lines(hashes),
            "transcript_key": lines_key(hashes),
            "columns": {
                **self.lines.lines_of(recording_id).select(_LINE_COLUMNS).to_pydict(),
                "is_chosen": self.lines.is_chosen[rows.start : rows.stop].tolist(),
            },
        }

    def line(self, key: LineKey, span: Span | None) -> dict[str, Any]:
        """The rest of what is known of one line. Its words are those that it would have with these times."""
        row = self.lines.require(key)
        line = self.lines.table.slice(row, 1).to_pylist()[0]
        words = [Word(word["text"], word["start_ms"], word["end_ms"]) for word in line["words"] or ()]
        if span and words:
            words = list(retimed_words(words, Span(line["start_ms"], line["end_ms"]), span))
        return {
            "status": line["status"],
            "confidence": line["confidence"],
            "votes": line["votes"] or [],
            "words": [{"text": word.text, **word.span._asdict()} for word in words],
            "had_words": bool(line["words"]),
            "reason": self.lines.reasons.at(row),
            "stage": int(self.lines.stages[row]),
            "clip_text": None if line["text"] else self._text_of_clip(key),
        }

    def _text_of_clip(self, key: LineKey) -> str | None:
        """A pushed release has no text but that of its clips."""
        recording_id, index = key
        clips = self.lines.release.clips.filter(is_among("recording_id", [recording_id])).to_pylist()
        return next((clip["text"] for clip in clips if index in (clip["utterance_indices"] or ())), None)
