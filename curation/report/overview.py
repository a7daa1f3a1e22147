"""The yield of a release, counted in lines all the way from the transcripts to the clips."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import hours, of_configs
from childes_aligned.curation.audit.population import confidence_bands
from childes_aligned.curation.audit.records import CONFIDENCE_FLOORS
from childes_aligned.curation.release.summary import duration
from childes_aligned.curation.report.line_table import FIRST_CLIP_STAGE, LineTable, Numbers
from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.release.reading import Release


def overview_of(lines: LineTable) -> dict[str, Any]:
    release = lines.release
    stages = range(FIRST_CLIP_STAGE + len(release.configs))
    ceilings = (*CONFIDENCE_FLOORS[1:], 1)
    confidence_names = [f"{floor:g} to {ceiling:g}" for floor, ceiling in zip(CONFIDENCE_FLOORS, ceilings, strict=True)]

    def chart(names: Sequence[str | None], groups: Numbers) -> list[dict[str, Any]]:
        """For each group, the number of its lines that end at each stage. A group of -1 is the last."""
        counts = np.zeros((len(names), len(stages)), np.int64)
        np.add.at(counts, (groups[lines.is_chosen], lines.stages[lines.is_chosen]), 1)
        return [{"name": name, "lines": own} for name, own in zip(names, counts.tolist(), strict=True) if any(own)]

    return {
        "title": f"{release.folder.resolve().name} {release.version} ({release.making.method})",
        "configs": [_config(release, name) for name in release.configs],
        "all_lines": len(lines),
        "stages": [
            {
                "lines": int(np.count_nonzero(ends_here := lines.is_chosen & (lines.stages == stage))),
                "reasons": lines.reasons.counts(ends_here),
            }
            for stage in stages
        ],
        "by_age": chart(AGE_BANDS, lines.age_bands),
        "by_child": chart([*lines.children.names, None], lines.children.codes),
        "by_confidence": chart([*confidence_names, None], confidence_bands(lines.table["confidence"])),
        "statuses": lines.statuses.counts(lines.is_chosen),
        "voters": sorted(pc.unique(pc.struct_field(pc.list_flatten(lines.table["votes"]), "model")).to_pylist()),
        "has_words": lines.table["words"].null_count < len(lines),
        "recordings": lines.recordings.names,
        "absent_recordings": _absent_recordings(release),
    }


def _config(release: Release, name: str) -> dict[str, Any]:
    clips = of_configs(release.clips, [name])
    return {"name": name, "clips": len(clips), "length": duration(hours(clips))}


def _absent_recordings(release: Release) -> dict[str, int]:
    """How many recordings were left out whole, for each reason. The release does not have their lines."""
    pairs = release.left_out.group_by(["recording_id", "reason"]).aggregate([]).to_pylist()
    return dict(Counter(pair["reason"] for pair in pairs if pair["recording_id"] not in release.places))
