"""kill -9 at random moments, a full disk and two runs at once: python -m benchmarks.faults WORK [FULL_DISK_FOLDER]

FULL_DISK_FOLDER is an empty file system of about 8 MB, such as a tmpfs.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.common import CLI
from childes_aligned import ChildesAlignedError, Release, load_dataset
from childes_aligned.curation.demo import SAMPLE
from tests.making import rough_streams, tree


def loads(command: str, out: Path) -> int | None:
    try:
        return len(Release(out).clips) if command == "curate" else len(load_dataset(out, split="all"))
    except ChildesAlignedError:
        return None


def main(work: Path, small_disk: Path | None = None) -> None:
    draw, quiet = random.Random(0), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    commands = {
        "rebuild": [SAMPLE / "release", "--shard-hours", "0.002"],
        "curate": [SAMPLE / "transcripts", "--streams", rough_streams(work / "streams"), "--config", "general"],
    }
    for name, arguments in commands.items():
        command, out = [CLI, name, *arguments, "--media-root", SAMPLE / "media", "--out"], work / "out"
        start = time.perf_counter()
        subprocess.run([*command, work / name], check=True, **quiet)
        took, whole, clips = time.perf_counter() - start, tree(work / name), loads(name, work / name)
        killed = 0
        while killed < 25:
            shutil.rmtree(out, ignore_errors=True)
            with subprocess.Popen([*command, out], start_new_session=True, **quiet) as process:
                while not out.exists():  # a kill before anything is written shows nothing
                    time.sleep(0.002)
                time.sleep(draw.uniform(0, took * 0.6))
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            if process.returncode:
                killed += 1
                assert loads(name, out) in (None, clips)
                subprocess.run([*command, out], check=True, **quiet)
                assert tree(out) == whole
        shutil.rmtree(out)
        statuses = [process.wait() for process in [subprocess.Popen([*command, out], **quiet) for _ in range(2)]]
        assert tree(out) == whole
        print(f"{name}: {killed} kills, each finished by a second run; two runs at once exited {statuses}", flush=True)
        for free in (8192, 65_536) if small_disk else ():
            (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - free))
            failed = subprocess.run([*command, small_disk / name], capture_output=True, text=True)
            assert (failed.returncode, loads(name, small_disk / name)) == (1, None), failed
            (small_disk / "filler").unlink()
            subprocess.run([*command, small_disk / name], check=True, **quiet)
            assert tree(small_disk / name) == whole
            shutil.rmtree(small_disk / name)
            print(f"{name} with {free} bytes free: {failed.stderr.strip()[:150]}; then finished", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
