"""Wav files with a `metadata.jsonl` for each split, which `datasets` reads as an audiofolder."""

from childes_aligned.builder.export.card_header import DataFiles
from childes_aligned.builder.export.formats.protocol import Format, Output, Written
from childes_aligned.builder.export.formats.shard_files import card_for
from childes_aligned.builder.export.formats.wav_files import files_by_split, json_lines, write_wavs


def _index(written: Written, output: Output) -> dict[str, bytes]:
    index = {
        f"{folder}/metadata.jsonl": json_lines({"file_name": clip.name, **clip.row} for clip in clips)
        for folder, clips in files_by_split(written)
    }
    patterns: DataFiles = {}
    for shard, _ in written:
        patterns.setdefault(shard.config, {})[shard.split] = [f"{shard.config}/{shard.split}/**"]
    return index | card_for(patterns, output)


AUDIOFOLDER = Format("WAV", "jsonl", write_wavs, _index)
