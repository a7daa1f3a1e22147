"""Building and pushing with audio, against from_generator and push_to_hub: python -m benchmarks.pushing WORK

Both talk to the loopback Hub of the tests. The peer needs torchcodec, and takes lhotse's best route.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.common import CLI, corpus, measure
from tests.hub_server import Hub


def peer(folder: Path) -> None:
    import datasets

    from benchmarks.lhotse_peer import as_flac, cuts

    def rows():
        with tempfile.TemporaryDirectory() as scratch:
            for cut in cuts(folder, Path(scratch)):
                yield {"audio": {"bytes": as_flac(cut), "path": None}, "text": cut.supervisions[0].text}

    features = datasets.Features({"audio": datasets.Audio(16_000), "text": datasets.Value("string")})
    datasets.Dataset.from_generator(rows, features).push_to_hub("lab/peer", private=True)


def main(work: Path) -> None:
    shutil.rmtree(work / "hub", ignore_errors=True)
    os.environ.update(Hub(work / "hub").environment, HF_HOME=str(work / "hub" / "home"))
    costs = {}
    for hours in (4, 40):
        folder = corpus(work, "mp3", hours)
        options = ("--tag", "v1", "--media-root", folder / "media", "--i-have-permission", "--jobs", 1)
        costs[hours] = measure(CLI, "push", folder / "release", "--repo", f"lab/hours{hours}", *options)
        print(f"push, {hours:2} hours, one worker {costs[hours]}", flush=True)
    theirs = measure(sys.executable, "-m", "benchmarks.pushing", corpus(work, "mp3", 4), "peer")
    print(f"the peer, 4 hours          {theirs}  {theirs.cpu_s / costs[4].cpu_s:.1f}x by CPU")


if __name__ == "__main__":
    (peer if sys.argv[2:] else main)(Path(sys.argv[1]))
