"""Wav files with a lhotse manifest of cuts for each split."""

import gzip
from pathlib import Path

from childes_aligned.builder.export.formats.protocol import Format, Output, Written
from childes_aligned.builder.export.formats.wav_files import Row, files_by_split, json_lines, write_wavs


def _index(written: Written, output: Output) -> dict[str, bytes]:
    index = {}
    for folder, clips in files_by_split(written):
        cuts = (_cut(output.folder / folder / clip.name, clip.row, output.rate) for clip in clips)
        index[f"{folder}.jsonl.gz"] = gzip.compress(json_lines(cuts), compresslevel=6, mtime=0)
    return index


def _cut(path: Path, row: Row, rate: int) -> Row:
    samples = ((row["end_ms"] - row["start_ms"]) * rate + 500) // 1000
    whole = {"id": row["clip_id"], "start": 0, "duration": samples / rate, "channel": 0}
    said = {"text": row["text"], "speaker": row["child_id"], "gender": row["child_sex"]}
    custom = {name: value for name, value in row.items() if name != "text" and value is not None}
    recording = {
        "id": row["clip_id"],
        "sources": [{"type": "file", "channels": [0], "source": str(path)}],
        "sampling_rate": rate,
        "num_samples": samples,
        "duration": whole["duration"],
        "channel_ids": [0],
    }
    supervision = {**whole, "recording_id": row["clip_id"], **said, "custom": custom}
    return {**whole, "supervisions": [supervision], "recording": recording, "type": "MonoCut"}


LHOTSE = Format("WAV", "gz", write_wavs, _index)
