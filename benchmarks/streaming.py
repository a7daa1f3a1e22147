"""Shuffled training access against lhotse and stock datasets: python -m benchmarks.streaming WORK"""

import os
import shutil
import sys
import time
from itertools import islice
from pathlib import Path

import datasets
import lhotse
import numpy as np
from lhotse.dataset import AudioSamples, DynamicCutSampler, K2SpeechRecognitionDataset

from benchmarks.common import corpus, hour_of_talk
from benchmarks.lhotse_peer import cuts
from childes_aligned import load_dataset, open_clips, rebuild


def rate(clips) -> float:
    """Clips for each CPU second, those of child processes included."""
    before = sum(os.times()[:4])
    return sum(1 for _ in clips) / (sum(os.times()[:4]) - before)


def through_lhotse(folder: Path):
    dataset = K2SpeechRecognitionDataset(input_strategy=AudioSamples())
    for batch in DynamicCutSampler(lhotse.CutSet.from_cuts(cuts(folder)), max_cuts=16, shuffle=True):
        yield from dataset[batch]["inputs"]


def main(work: Path) -> None:
    os.environ["CHILDES_ALIGNED_CACHE"] = str(work / "cache")
    shutil.rmtree(work / "cache", ignore_errors=True)
    folder = corpus(work, "mp3", 4)
    ours = rate(load_dataset(folder / "release", media_root=folder / "media", split="all", streaming=True, seed=0))
    theirs = rate(islice(through_lhotse(folder), 320))
    print(
        f"mp3, shuffled, indexing and checks included: {ours:.0f} clips a CPU second against {theirs:.1f}: {ours / theirs:.1f}x"
    )
    shutil.rmtree(folder / "out", ignore_errors=True)
    rebuild(folder / "release", folder / "media", folder / "out")
    ours = rate(load_dataset(folder / "out", split="train", streaming=True, seed=0))
    if datasets.config.TORCHCODEC_AVAILABLE:
        stock = datasets.load_dataset(str(folder / "out"), split="train", streaming=True).shuffle(0)
        next(iter(stock))["audio"]["array"]
        theirs = rate(row["audio"]["array"] for row in stock)
        print(
            f"shards, shuffled: {ours:.0f} against {theirs:.0f} for stock datasets with torchcodec: {ours / theirs:.1f}x"
        )
    for suffix in ("mp3", "wav", "flac"):
        hour_of_talk(work, suffix)
        folder = corpus(work, suffix, 4)
        clips, times = open_clips(folder / "release", media_root=folder / "media", split="all"), []
        for index in np.random.default_rng(0).integers(len(clips), size=400).tolist():
            start = time.perf_counter()
            clips[index]
            times.append(1000 * (time.perf_counter() - start))
        print(f"a random {suffix} clip: median {np.median(times):.1f} ms, mean {np.mean(times):.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
