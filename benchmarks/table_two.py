"""The paper's Table II on a set with true times: python -m benchmarks.table_two BENCH WORK BATCHALIGN_PYTHON [JUDGE]

BENCH holds `transcripts`, `media`, `streams` and `truth.tsv`. BATCHALIGN_PYTHON is a Python that has batchalign.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import CLI


def main(bench: str, work: str, python: str, judge: str = "granite") -> None:
    peer = Path(__file__).with_name("batchalign_peer.py")
    subprocess.run([python, peer, bench, f"{bench}/streams/parakeet", f"{work}/batchalign-output"], check=True)
    inputs = [
        "--transcripts",
        f"{bench}/transcripts",
        "--media-root",
        f"{bench}/media",
        "--streams",
        f"{bench}/streams",
    ]
    options = ["--baselines", work, "--batchalign", f"{work}/batchalign-output", "--truth", f"{bench}/truth.tsv"]
    subprocess.run([CLI, "evaluate", *inputs, *options, "--judge", judge], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
