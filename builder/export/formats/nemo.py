"""Wav files with a NeMo manifest for each split."""

from pathlib import Path

from childes_aligned.builder.export.formats.protocol import Format, Output, Written
from childes_aligned.builder.export.formats.wav_files import Row, files_by_split, json_lines, write_wavs


def _index(written: Written, output: Output) -> dict[str, bytes]:
    return {
        f"{folder}.json": json_lines(_entry(output.folder / folder / clip.name, clip.row) for clip in clips)
        for folder, clips in files_by_split(written)
    }


def _entry(path: Path, row: Row) -> Row:
    return {"audio_filepath": str(path), "duration": (row["end_ms"] - row["start_ms"]) / 1000, **row}


NEMO = Format("WAV", "json", write_wavs, _index)
