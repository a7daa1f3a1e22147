"""`rebuild` against lhotse, and opening a large release: python -m benchmarks.cutting WORK (needs lhotse, ffmpeg)."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.common import CLI, Cost, corpus, hour_of_talk, measure
from childes_aligned import import_release


def rebuild(folder: Path, jobs: int = 1) -> Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    return measure(
        CLI, "rebuild", folder / "release", "--media-root", folder / "media", "--out", folder / "out", "--jobs", jobs
    )


def large_release(work: Path, recordings: int = 5500, clips_each: int = 91) -> Path:
    folder = work / f"large-{recordings}"
    if not (folder / "release").exists():
        names = [f"Bench/kid{number // 10:03}/0200{number % 10:02}" for number in range(recordings)]
        for name in names:
            (folder / "media" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "media" / f"{name}.mp3").symlink_to(hour_of_talk(work, "mp3").absolute())
        starts = np.tile(np.arange(clips_each) * 39_000, recordings)
        starts += np.random.default_rng(0).integers(0, 30_000, len(starts))
        table = {"recording_id": np.repeat(names, clips_each), "start_ms": starts, "end_ms": starts + 3000}
        pq.write_table(pa.table({**table, "text": ["more juice please ."] * len(starts)}), folder / "table.parquet")
        import_release(folder / "table.parquet", folder / "release")
    return folder


def main(work: Path) -> None:
    peer = (sys.executable, "-m", "benchmarks.lhotse_peer")
    start_up = measure(*peer, "start", work).cpu_s
    print(f"lhotse's start-up, {start_up:.2f} s CPU, is taken off its cost in the ratios; ours is not.")
    for suffix, routes in (("mp3", ["convert", "per-cut"]), ("mp4", ["convert"]), ("wav", ["convert", "per-cut"])):
        folder = corpus(work, suffix, 4)
        ours = min((rebuild(folder) for _ in range(2)), key=lambda cost: cost.cpu_s)
        print(f"{suffix}, 4 hours  rebuild         {ours}", flush=True)
        for route in routes:
            theirs = measure(*peer, route, folder)
            print(
                f"{suffix}, 4 hours  lhotse {route:8} {theirs}  {(theirs.cpu_s - start_up) / ours.cpu_s:.1f}x",
                flush=True,
            )
    one, two = (rebuild(corpus(work, "mp3", 24), jobs) for jobs in (1, 2))
    print(f"mp3, 24 hours, one worker  {one}\nmp3, 24 hours, two workers {two}  {one.wall_s / two.wall_s:.2f}x")
    for suffix in ("mp3", "mp4"):
        for hours in (1, 10):
            print(f"{suffix}, one recording of {hours:2} h {rebuild(corpus(work, suffix, 1, hours))}", flush=True)
    large = large_release(work)
    arguments = f"'{large}/release', media_root='{large}/media', split='train', streaming=True, seed=0"
    first = f"next(iter(load_dataset({arguments})))"
    print(
        "500,500 clips, to the first",
        measure(sys.executable, "-c", f"from childes_aligned import load_dataset; {first}"),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
