"""The commands that read audio, at the counts of CHILDES: python -m benchmarks.many_recordings WORK

There are 5,500 recordings and 500,500 clips, but each recording is a link to 23 s and each clip is 0.1 s. So this shows
what grows with the counts; `benchmarks.cutting` and `benchmarks.long_recordings` show what grows with the hours.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import soundfile

from benchmarks.commands import python
from benchmarks.common import CLI, measure
from childes_aligned import import_release
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE
from tests.making import rough_streams

SOURCE = "childes/Eng-NA/Synthetic/Ben/040600"


def main(work: Path) -> None:
    names = [f"Eng-NA/Synthetic/kid{number // 10:03}/0200{number % 10:02}" for number in range(5500)]
    stream = rough_streams(work / "made") / f"one/{SOURCE}.ctm"
    audio = np.concatenate(list(Recording(SAMPLE / f"media/{SOURCE}.mp3").blocks()))
    soundfile.write(work / "one.wav", audio, 16_000)
    links = {"media": work / "one.wav", "transcripts": SAMPLE / f"transcripts/{SOURCE}.cha", "streams/one": stream}
    for name in names:
        for folder, target in links.items():
            (work / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (work / folder / f"{name}{target.suffix}").symlink_to(target.absolute())
    starts = np.tile(np.arange(91) * 200, len(names))
    rows = {
        "recording_id": np.repeat(names, 91),
        "start_ms": starts,
        "end_ms": starts + 100,
        "text": ["hi"] * len(starts),
    }
    pq.write_table(pa.table(rows), work / "table.parquet")
    import_release(work / "table.parquet", work / "release")
    (work / "clips").mkdir()
    soundfile.write(work / "clips/a.wav", audio[50_000:80_000], 16_000)
    media, stored = ("--media-root", work / "media"), (work / "transcripts", "--streams", work / "streams")
    where = f"'{work}/release', media_root='{work}/media'"
    runs = {
        "check": (CLI, "check", work / "release", *media),
        "rebuild": (CLI, "rebuild", work / "release", *media, "--out", work / "built"),
        "verify": (CLI, "verify", work / "built", *media),
        "open_clips, one clip": python(f"open_clips({where})[3]"),
        "transcribe, nothing to do": (CLI, "transcribe", *stored, *media, "--model", "one"),
        "locate, one clip": (CLI, "locate", work / "clips", *media, "--out", work / "located"),
        "curate, BEACON": (
            CLI,
            "curate",
            *stored,
            *media,
            "--method",
            "beacon",
            "--config",
            "general",
            "--out",
            work / "beacon",
        ),
        "load_dataset, prepared": python(f"load_dataset({where})"),
    }
    for name, command in runs.items():
        print(f"{name:26} {measure(*command)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
