"""Long test recordings, and measuring a command with all its child processes."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from childes_aligned import import_release
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE

CLI = str(Path(sys.executable).with_name("childes-aligned"))
_CODECS = {"mp3": ["-b:a", "128k"], "mp4": ["-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k"], "wav": [], "flac": []}


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:7.2f} s wall {self.cpu_s:7.2f} s CPU {self.peak_mb:6.0f} MB"


def measure(*command: object, cache: Path | None = None) -> Cost:
    """Run a command, by default with empty caches. The peak is that of its largest process."""
    scratch = cache or Path(tempfile.mkdtemp())
    env = {**os.environ, "CHILDES_ALIGNED_CACHE": str(scratch), "HF_DATASETS_CACHE": str(scratch / "datasets")}
    report = scratch / "cost"
    scratch.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    # A small go-between, because a child starts with its parent's peak memory.
    done = subprocess.run(
        [sys.executable, "-S", "-c", _METER, report, *map(str, command)], env=env, capture_output=True, text=True
    )
    wall = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-3000:]}")
    cpu, peak = map(float, report.read_text().split())
    if cache is None:
        shutil.rmtree(scratch)
    return Cost(wall, cpu, peak / 1024)


_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
open(sys.argv[1], "w").write(f"{used.ru_utime + used.ru_stime} {used.ru_maxrss}")
sys.exit(status)
"""


def hour_of_talk(work: Path, suffix: str) -> Path:
    """Sixty minutes of the sample's speech over noise, as 44.1 kHz stereo."""
    wav, path = work / "hour.wav", work / f"hour.{suffix}"
    work.mkdir(parents=True, exist_ok=True)
    if not wav.exists():
        random = np.random.default_rng(0)
        talk = np.concatenate([block for file in sorted(SAMPLE.rglob("*.mp3")) for block in Recording(file).blocks()])
        talk = soxr.resample(talk, 16_000, 44_100)
        with soundfile.SoundFile(wav, "w", 44_100, 2, "PCM_16") as file:
            for start in random.integers(0, len(talk) - 441_000, 360):
                file.write(talk[start : start + 441_000, None] * [1, 0.8] + random.normal(0, 0.003, (441_000, 2)))
    if not path.exists():
        subprocess.run(["ffmpeg", "-v", "error", "-i", wav, *_CODECS[suffix], path], check=True)
    return path


def corpus(work: Path, suffix: str, recordings: int, hours: int = 1) -> Path:
    """A folder with `media` and a fingerprinted `release` whose clips, of 3 s on average, cover a quarter of it."""
    folder = work / f"{suffix}-{recordings}x{hours}h"
    if (folder / "release" / "release.json").exists():
        return folder
    source = hour_of_talk(work, suffix)
    if hours > 1:
        hour, source = source, work / f"{hours}hours.{suffix}"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-stream_loop", str(hours - 1), "-i", hour, "-c", "copy", source],
            check=True,
        )
    random = np.random.default_rng(1)
    for number in range(recordings):
        media, text = (folder / kind / "Bench" / f"kid{number:04}" / "020000" for kind in ("media", "transcripts"))
        for path in (media, text):
            path.parent.mkdir(parents=True, exist_ok=True)
        media.with_suffix(f".{suffix}").unlink(missing_ok=True)
        media.with_suffix(f".{suffix}").hardlink_to(source)
        starts = np.arange(300 * hours) * 12_000 + random.integers(1000, 6000, 300 * hours)
        lines = [f"*CHI:\tmore juice . \x15{s}_{s + random.integers(500, 3500)}\x15\n" for s in starts]
        header = "@Languages:\teng\n@Participants:\tCHI Target_Child\n@ID:\teng|Bench|CHI|2;00.||||Target_Child|||\n"
        text.with_suffix(".cha").write_text(header + "".join(lines))
    import_release(folder / "transcripts", folder / "release", media_root=folder / "media")
    return folder
