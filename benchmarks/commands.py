"""Every entry point on the sample and at the size of CHILDES: python -m benchmarks.commands WORK CHAT_FOLDER

Full size is 10,000 links to the transcripts in CHAT_FOLDER, and a release of 500,500 clips on 5,500 linked recordings.
"""

import os
import shutil
import sys
from itertools import cycle
from pathlib import Path

from benchmarks.common import CLI, measure
from benchmarks.cutting import large_release
from childes_aligned.curation.demo import SAMPLE
from tests.hub_server import Hub
from tests.making import rough_streams


def python(code: str) -> tuple:
    return sys.executable, "-c", f"from childes_aligned import {code.removeprefix('next(iter(').split('(')[0]}; {code}"


def main(work: Path, chat: Path) -> None:
    large, out = large_release(work), work / "commands"
    shutil.rmtree(out, ignore_errors=True)
    for number, path in zip(range(10_000), cycle(sorted(chat.absolute().rglob("*.cha"))), strict=False):
        (out / f"many/Eng-NA/Many/kid{number // 10}").mkdir(parents=True, exist_ok=True)
        (out / f"many/Eng-NA/Many/kid{number // 10}/0200{number % 10:02}.cha").symlink_to(path)
    os.environ.update(Hub(out / "hub").environment, HF_HOME=str(out / "home"))
    for size, transcripts, folder in (("sample", SAMPLE / "transcripts", SAMPLE), ("full size", out / "many", large)):
        release, media = folder / "release", ("--media-root", folder / "media")
        where = f"'{release}', media_root='{folder}/media'"
        runs = {
            "import, transcripts": (CLI, "import", transcripts, "--out", out / size / "import"),
            "keywords": (CLI, "keywords", transcripts, "--words", "mama,papa", "--out", out / size / "keywords"),
            "push, times only": (
                CLI,
                "push",
                release,
                "--repo",
                f"lab/{size[:4]}",
                "--tag",
                "v1",
                "--i-have-permission",
            ),
            "merge": (CLI, "merge", release, release, "--out", out / size / "merged"),
            "diff": (CLI, "diff", release, out / size / "merged"),
            "evaluate, no judge": (CLI, "evaluate", release),
            "load_dataset, first streamed clip": python(
                f"next(iter(load_dataset({where}, split='train', streaming=True)))"
            ),
        }
        if size == "sample":
            streams = ("--streams", rough_streams(out / "streams"), "--config", "general")
            runs |= {
                "--help": (CLI, "--help"),
                "export": (CLI, "export", release, "--transcripts", transcripts, "--out", out / "exported"),
                "demo": (CLI, "demo", "--out", out / "demo"),
                "check": (CLI, "check", release, *media),
                "rebuild": (CLI, "rebuild", release, *media, "--out", out / "built"),
                "load_dataset, prepared": python(f"load_dataset({where})"),
                "open_clips, one clip": python(f"open_clips({where})[3]"),
                "verify": (CLI, "verify", out / "built", *media),
                "curate, stored streams": (CLI, "curate", transcripts, *media, *streams, "--out", out / "joint"),
                "transcribe, nothing to do": (CLI, "transcribe", transcripts, *media, *streams[:2], "--model", "one"),
                "locate": (CLI, "locate", out / "demo", *media, "--out", out / "located"),
            }
        else:
            runs["import, a table"] = (CLI, "import", large / "table.parquet", "--out", out / "table")
        for name, command in runs.items():
            print(f"{size:9}  {name:34} {measure(*command)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
