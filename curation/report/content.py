"""What the page asks for, one piece at a time, so that a release of any size opens at once."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from childes_aligned.builder.audio import flac
from childes_aligned.builder.audio.arrays import to_int16
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.clips.tables import hours, of_configs
from childes_aligned.builder.media.checking import Media
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.release.summary import dropped
from childes_aligned.curation.report.page_edits import PageEdits
from childes_aligned.metadata.children.ages import AGE_BANDS, age_band
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import MediaStatus

PAGE_ROWS = 100
_PEAKS, _PEAK_MS = 600, 120
_LONGEST_AUDIO_MS = 180_000


class Content:
    def __init__(self, release: Release, root: MediaRoot, edits: Path) -> None:
        self.release = release
        self._root = root
        self._edits = PageEdits(release, edits)
        self._rows = {row["recording_id"]: row for row in release.recordings.to_pylist()}
        self._clips = of_configs(release.clips, release.configs[:1])

    def overview(self) -> dict[str, Any]:
        totals = self._clips.group_by("recording_id").aggregate([([], "count_all"), ("age_months", "min")]).to_pylist()
        counts = {row["recording_id"]: row["count_all"] for row in totals}
        bands = {row["recording_id"]: age_band(row["age_months_min"]) for row in totals}
        lost = self.release.left_out.filter(pc.is_valid(pc.field("utterance_index")) & pc.is_null(pc.field("config")))
        by_age = []
        for band in AGE_BANDS:
            own = pc.field("recording_id").isin(
                pa.array([n for n in self._rows if bands.get(n, "unknown") == band], pa.string())
            )
            clips, missed = self._clips.filter(own), len(lost.filter(own))
            if kept := pc.sum(pc.list_value_length(clips["utterance_indices"])).as_py() or len(clips):
                by_age.append(
                    {"band": band, "clips": len(clips), "hours": hours(clips), "kept": kept / (kept + missed)}
                )
        return {
            "title": f"{self.release.folder.resolve().name} {self.release.version} ({self.release.making.method})",
            "configs": [
                {"name": name, "clips": len(c := of_configs(self.release.clips, [name])), "hours": hours(c)}
                for name in self.release.configs
            ],
            "steps": [step._asdict() for step in dropped(self.release)],
            "ages": by_age,
            "recordings": [[name, counts.get(name, 0)] for name in self._rows],
            "edits_path": str(self._edits.path),
            "edits": self._edits.rows(),
        }

    def queue(self, first: int, recording_id: str) -> dict[str, Any]:
        """The children's timed lines, least confident first or, from BEACON, those with the fewest votes."""
        lines = self._queue.filter(pc.field("recording_id") == recording_id) if recording_id else self._queue
        return {"total": len(lines), "lines": lines[max(first, 0) : first + PAGE_ROWS].to_pylist()}

    def recording(self, recording_id: str) -> dict[str, Any]:
        lines = self.release.read("utterances", pc.field("recording_id") == recording_id).drop_columns(["words"])
        with self._open(recording_id) as recording:
            starts = np.linspace(0, max(0, recording.duration_ms - _PEAK_MS), _PEAKS).astype(int).tolist()
            peaks = [round(float(abs(recording.read(Span(at, at + _PEAK_MS), exact=False)).max()), 3) for at in starts]
            return {"duration_ms": recording.duration_ms, "peaks": peaks, "lines": lines.to_pylist()}

    def audio(self, recording_id: str, span: Span) -> bytes:
        if not 0 < span.duration_ms <= _LONGEST_AUDIO_MS:
            raise UsageError(f"The page plays at most {_LONGEST_AUDIO_MS // 1000} s at a time.")
        with self._open(recording_id) as recording:
            return flac.encode(to_int16(recording.read(span, exact=False)), container="WAV")

    def save(self, row: dict[str, Any]) -> None:
        self._edits.save(row)

    @cached_property
    def _queue(self) -> pa.Table:
        speakers = pc.unique(self._clips["speaker"]).drop_null()
        lines = pq.read_table(
            self.release.path_of("utterances.parquet"),
            columns=["recording_id", "utterance_index", "text", "confidence", "votes"],
            filters=pc.field("speaker").isin(speakers) & pc.is_valid(pc.field("start_ms")),
        )
        lines = lines.drop_columns("votes").append_column("votes", pc.list_value_length(lines["votes"]))
        return lines.sort_by([("confidence", "ascending"), ("votes", "ascending")])

    def _open(self, recording_id: str) -> Recording:
        row, path = self._rows[recording_id], self._root.find(self.release.places[recording_id])
        return Media(
            recording_id, MediaStatus.FOUND, path, duration_ms=row["duration_ms"], fingerprint=row["fingerprint"]
        ).open()
