"""lhotse's routes from long recordings to clips, as its documentation gives them."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import lhotse
import pyarrow.parquet as pq
import soundfile


def cuts(folder: Path, convert_in: Path | None = None) -> Iterator[lhotse.MonoCut]:
    """Cuts that point at the media or, given a folder, at 16 kHz wav copies made there by ffmpeg."""
    rows = pq.read_table(folder / "release" / "clips.parquet").to_pylist()
    for name in dict.fromkeys(row["recording_id"] for row in rows):
        path = next((folder / "media").glob(f"{name}.*"))
        if convert_in:
            wav = convert_in / "converted.wav"
            subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", path, "-ac", "1", "-ar", "16000", wav], check=True)
            path = wav
        recording = lhotse.Recording.from_file(path, recording_id=name)
        for row in (row for row in rows if row["recording_id"] == name):
            start, duration = row["start_ms"] / 1000, (row["end_ms"] - row["start_ms"]) / 1000
            said = lhotse.SupervisionSegment(row["clip_id"], name, 0, duration, text=row["text"])
            cut = lhotse.MonoCut(row["clip_id"], start, duration, 0, [said], recording=recording)
            yield cut if convert_in else cut.resample(16_000)


def as_flac(cut: lhotse.MonoCut) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, cut.load_audio()[0], 16_000, format="FLAC")
    return buffer.getvalue()


if __name__ == "__main__":
    route, folder = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "clips").open("wb") as file:
        for cut in cuts(folder, Path(scratch) if route == "convert" else None) if route != "start" else ():
            file.write(as_flac(cut))
