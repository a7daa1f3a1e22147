"""The lines that an audit is about: those that are in a clip, and whose times no listener has set."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from childes_aligned.builder.clips.tables import of_configs
from childes_aligned.curation.audit.records import CONFIDENCE_FLOORS
from childes_aligned.metadata.children.ages import AGE_BANDS, age_band
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import LineStatus

LINE_KEY = ["recording_id", "utterance_index"]
NO_CONFIDENCE = len(CONFIDENCE_FLOORS)  # the number of the band of lines that have no confidence


def population_of(release: Release) -> pa.Table:
    """Each line's key, times, confidence and age, in the order of the keys."""
    clips = of_configs(release.clips, release.configs[:1])
    in_clips = lines_in(clips, ["age_months"]).group_by(LINE_KEY).aggregate([("age_months", "min")])
    lines = release.utterances.select([*LINE_KEY, "status", "start_ms", "end_ms", "confidence"])
    lines = lines.filter((pc.field("status") != LineStatus.REVIEWED) & pc.field("start_ms").is_valid())
    population = lines.drop_columns("status").join(in_clips, LINE_KEY, join_type="inner")
    return population.rename_columns({"age_months_min": "age_months"}).sort_by([(key, "ascending") for key in LINE_KEY])


def lines_in(clips: pa.Table, columns: list[str]) -> pa.Table:
    """A row for each line of each clip, with the line's key and these columns of its clip."""
    indices = clips["utterance_indices"].combine_chunks()
    lines = clips.select(["recording_id", *columns]).take(pc.list_parent_indices(indices))
    return lines.append_column("utterance_index", indices.flatten())


def age_bands(months: pa.ChunkedArray) -> NDArray[np.int64]:
    """The position in AGE_BANDS of each age."""
    ages = pc.unique(months)
    bands = np.array([AGE_BANDS.index(age_band(age)) for age in ages.to_pylist()], np.int64)
    return np.asarray(bands[pc.index_in(months, ages).to_numpy()])


def confidence_bands(confidence: pa.ChunkedArray) -> NDArray[np.int64]:
    """The position in CONFIDENCE_FLOORS of each confidence. They are compared in 32 bits, as `min_confidence` is."""
    values = confidence.to_numpy()
    bands = np.searchsorted(np.array(CONFIDENCE_FLOORS[1:], np.float32), values, side="right")
    return np.where(np.isnan(values), NO_CONFIDENCE, bands)
