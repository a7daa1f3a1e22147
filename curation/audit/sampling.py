"""Drawing a seeded, stratified random sample, in an order that lets the listener stop anywhere."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from childes_aligned.curation.audit.population import NO_CONFIDENCE, age_bands, confidence_bands
from childes_aligned.curation.audit.records import CONFIDENCE_FLOORS, Audit, SampledLine, Stratum
from childes_aligned.metadata.children.ages import AGE_BANDS
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.ranges import Range
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest

MOST_LINES = 5000


def draw_audit(population: pa.Table, version: str, seed: int, size: int) -> Audit:
    """The same lines and seed give the same sample, and a larger sample begins with the smaller one."""
    Range(0, 2**32).check("The seed", seed, whole=True)
    Range(1, MOST_LINES).check("The number of lines to hear", size, whole=True)
    if not len(population):
        raise UsageError("There is nothing to audit: no clip of this release has a line that is still unreviewed.")

    bands = age_bands(population["age_months"]) * (NO_CONFIDENCE + 1) + confidence_bands(population["confidence"])
    present, stratum_of_line, sizes = np.unique(bands, return_inverse=True, return_counts=True)
    strata = []
    for both, lines in zip(present.tolist(), sizes.tolist(), strict=True):
        age, confidence = divmod(both, NO_CONFIDENCE + 1)
        strata.append(Stratum(AGE_BANDS[age], (*CONFIDENCE_FLOORS, None)[confidence], lines))

    # The lines are part of the seed. Otherwise, once the wrong lines of one sample had been corrected, the next
    # version's sample would be the right ones that were left.
    key = digest(seed, _key_of(population), bands.tobytes())
    rows = listening_order(stratum_of_line, np.random.default_rng(int(key, 16)))[:size]
    sample = (
        SampledLine(line["recording_id"], line["utterance_index"], Span(line["start_ms"], line["end_ms"]), stratum)
        for line, stratum in zip(population.take(rows).to_pylist(), stratum_of_line[rows].tolist(), strict=True)
    )
    return Audit(key, seed, version, tuple(strata), tuple(sample))


def listening_order(stratum_of_line: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
    """All the lines, so ordered that those before any point are a stratified random sample.

    Each stratum gives one line first. After that it gives lines in proportion to the square root of its size, so that
    a rare age or a rare low confidence is still heard often enough to be measured.
    """
    sizes = np.bincount(stratum_of_line)
    turns = np.empty(len(stratum_of_line))
    for stratum, size in enumerate(sizes):
        turns[stratum_of_line == stratum] = random.permutation(size) / np.sqrt(size)
    return np.lexsort((-sizes[stratum_of_line], turns))


def _key_of(population: pa.Table) -> str:
    numbers = (population[name].to_numpy().tobytes() for name in ("utterance_index", "start_ms", "end_ms"))
    return digest(pc.unique(population["recording_id"]).to_pylist(), *numbers)
