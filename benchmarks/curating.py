"""The CPU time and accuracy of each method, from audio alone to `general`: python -m benchmarks.curating BENCH WORK

BENCH holds `transcripts`, `media` and `truth.tsv`. WORK must be new, so that no stream is reused.
"""

import os
import sys
from pathlib import Path

from benchmarks.common import CLI, measure
from childes_aligned import Release
from childes_aligned.curation.evaluation.boundaries import child_lines, read_truth, score, spans_of


def main(bench: Path, work: Path) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    truth = child_lines(read_truth(bench / "truth.tsv"))
    runs = {
        "beacon": ["--method", "beacon"],
        "joint": [],
        "joint on beacon's streams": ["--streams", work / "beacon" / "streams"],
    }
    for name, options in runs.items():
        inputs = (bench / "transcripts", "--media-root", bench / "media", "--config", "general", "--jobs", 1)
        cost = measure(CLI, "curate", *inputs, "--out", work / name, *options)
        print(f"{name:26} {cost}   {score(spans_of(Release(work / name)), truth)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
