"""Wav files with a lhotse manifest of cuts for each split."""

import gzip
from pathlib import Path

from childes_aligned.builder.export.formats.protocol import Format, Output, Written
from childes_aligned.builder.export.formats.wav_files import Row, files_by_split, json_lines, write_wavs
from childes_aligned.metadata.records import TARGET_CHILD

_ALIGNMENTS = {"words": "word", "phones": "phone"}  # by our column, as lhotse's recipes name them


def _index(written: Written, output: Output) -> dict[str, bytes]:
    index = {}
    for folder, clips in files_by_split(written):
        cuts = (_cut(output.folder / folder / clip.name, clip.row, output.rate) for clip in clips)
        index[f"{folder}.jsonl.gz"] = gzip.compress(json_lines(cuts), compresslevel=6, mtime=0)
    return index


def _cut(path: Path, row: Row, rate: int) -> Row:
    samples = ((row["end_ms"] - row["start_ms"]) * rate + 500) // 1000
    whole = {"id": row["clip_id"], "start": 0, "duration": samples / rate, "channel": 0}
    is_child = row["role"] == TARGET_CHILD
    said = {
        "text": row["text"],
        "speaker": row["child_id"] if is_child else f"{row['child_id']}/{row['speaker']}",
        "gender": row["child_sex"] if is_child else None,
        "language": row["language"],
    }
    custom = {name: value for name, value in row.items() if name not in ("text", *_ALIGNMENTS) and value is not None}
    recording = {
        "id": row["clip_id"],
        "sources": [{"type": "file", "channels": [0], "source": str(path)}],
        "sampling_rate": rate,
        "num_samples": samples,
        "duration": whole["duration"],
        "channel_ids": [0],
    }
    supervision = {**whole, "recording_id": row["clip_id"], **said, "custom": custom}
    if alignment := {kind: _items(row[column]) for column, kind in _ALIGNMENTS.items() if row.get(column)}:
        supervision["alignment"] = alignment
    return {**whole, "supervisions": [supervision], "recording": recording, "type": "MonoCut"}


def _items(pieces: list[Row]) -> list[tuple[str, float, float]]:
    """A symbol, a start and a duration, in seconds."""
    return [(own["text"], own["start_ms"] / 1000, (own["end_ms"] - own["start_ms"]) / 1000) for own in pieces]


LHOTSE = Format("WAV", "gz", write_wavs, _index, takes_words=True)
