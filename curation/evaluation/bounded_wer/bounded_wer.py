"""Bounded WER as a module of the `evaluate` library: `evaluate.load(childes_aligned.BOUNDED_WER)`."""

from collections.abc import Sequence

import datasets
import evaluate

from childes_aligned.curation.evaluation.metric import bounded_wer
from childes_aligned.curation.recognisers.word_errors import count_errors


class BoundedWer(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Word error rate, with each reference's errors capped at its length.",
            citation="",
            inputs_description="predictions and references: a string for each clip.",
            features=datasets.Features(
                {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
            ),
        )

    def _compute(self, predictions: Sequence[str], references: Sequence[str]) -> float | None:
        return bounded_wer(map(count_errors, references, predictions))
