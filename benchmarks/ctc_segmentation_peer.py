"""ctc-segmentation on stored wav2vec2 posteriors: python -m benchmarks.ctc_segmentation_peer BENCH STREAMS"""

import sys
from pathlib import Path

import ctc_segmentation as ctc
import numpy as np

from childes_aligned.curation.evaluation.boundaries import child_lines, read_truth, score
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import stored_emissions
from childes_aligned.curation.release.tasks import plan_tasks
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.transcripts.selection import Selection


def main(bench: Path, streams: Path) -> None:
    found = {}
    for task in plan_tasks(bench / "transcripts", bench / "media", Selection(), None).tasks:
        emissions = stored_emissions(streams / "wav2vec2" / f"{task.recording_id}.ctm")
        # Its option for audio with untranscribed stretches.
        config = ctc.CtcSegmentationParameters(
            char_list=["_", *emissions.format.tokens[1:]], index_duration=0.02, blank_transition_cost_zero=True
        )
        spelt = (
            [s for word in Spelling().line(line.speech) if word != "xxx" for s in emissions.format.spell(f"{word} ")]
            for line in task.read_transcript().utterances
        )
        lines = {number: np.array(symbols[:-1]) for number, symbols in enumerate(spelt) if len(symbols) > 1}
        truth, starts = ctc.prepare_token_list(config, list(lines.values()))
        times, likelihoods, _ = ctc.ctc_segmentation(config, emissions.log_probabilities, truth)
        for number, (a, b, _) in zip(
            lines, ctc.determine_utterance_segments(config, starts, likelihoods, times, lines), strict=True
        ):
            found[task.recording_id, number] = Span(round(1000 * a), round(1000 * b))
    truth = child_lines(read_truth(bench / "truth.tsv"))
    for corpus in [*sorted({row.recording_id.split("/")[2] for row in truth}), ""]:
        print(corpus or "all", score(found, [row for row in truth if corpus in row.recording_id]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
