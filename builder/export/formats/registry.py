"""The formats that `rebuild` writes. Each turns a shard into files, and all the shards into an index."""

import gzip
import io
import json
import tarfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned.builder.clips.rows import clip_name, public_columns
from childes_aligned.builder.export.card_header import CARD, LICENCE, DataFiles, card_text, configs_header
from childes_aligned.builder.export.shards import Shard
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest, file_digest

Written = Sequence[tuple[Shard, list[str]]]
_Row = dict[str, Any]
_NOTICE = (
    "Clips rebuilt by childes-aligned. TalkBank's Ground Rules forbid redistributing its audio: keep this folder "
    "private.\n"
)


class Output(NamedTuple):
    """What an index needs to know of the whole export."""

    folder: Path
    rate: int
    version: str


class Format(NamedTuple):
    container: str
    write: Callable[[Shard, Iterator[pa.Table], Path], list[str]]  # returns its files, relative to the folder
    listing: Callable[[Written, Output], dict[str, bytes]]


def write_arrow(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    first = next(batches)
    with pa.OSFile(str(folder / "shard"), "wb") as file, pa.ipc.new_stream(file, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)
    return [_name_by_content(shard, folder, "arrow")]


def write_parquet(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    first = next(batches)
    plain = [name for name in first.column_names if name != "audio"]
    with pq.ParquetWriter(folder / "shard", first.schema, use_dictionary=plain, write_statistics=plain) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)
    return [_name_by_content(shard, folder, "parquet")]


def _write_tar(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    with tarfile.open(folder / "shard", "w") as archive:
        for row in (row for batch in batches for row in batch.to_pylist()):
            key = digest(row["clip_id"])  # WebDataset reads all after a name's first dot as its type
            members = {"flac": row.pop("audio")["bytes"], "txt": row["text"].encode(), "json": _json_lines([row])}
            for suffix, data in members.items():
                info = tarfile.TarInfo(f"{key}.{suffix}")
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return [_name_by_content(shard, folder, "tar")]


def _write_wavs(shard: Shard, batches: Iterator[pa.Table], folder: Path) -> list[str]:
    names: dict[str, None] = {}
    for audio in (audio for batch in batches for audio in batch["audio"].to_pylist()):
        names[name := f"{shard.config}/{shard.split}/{audio['path']}"] = None
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(audio["bytes"])
    return list(names)


def _name_by_content(shard: Shard, folder: Path, suffix: str) -> str:
    name = f"data/{shard.config}/{shard.split}-{file_digest(folder / 'shard')[:20]}.{suffix}"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / "shard").replace(folder / name)
    return name


def data_files(written: Written) -> DataFiles:
    files: DataFiles = {}
    for shard, names in written:
        files.setdefault(shard.config, {}).setdefault(shard.split, []).extend(names)
    return files


def _card(written: Written, output: Output) -> dict[str, bytes]:
    header = {"license": LICENCE, "version": output.version, "configs": configs_header(data_files(written))}
    return {CARD: card_text(header, _NOTICE).encode()}


def _audiofolder(written: Written, output: Output) -> dict[str, bytes]:
    index = {
        f"{folder}/metadata.jsonl": _json_lines({"file_name": name, **row} for name, row in rows)
        for folder, rows in _splits(written)
    }
    return index | _card(
        [(s, [f"{s.config}/{s.split}/**"]) for s in {w[0][:2]: w[0] for w in written}.values()], output
    )


def _nemo(written: Written, output: Output) -> dict[str, bytes]:
    return {
        f"{folder}.json": _json_lines(
            {"audio_filepath": str(output.folder / folder / name), "duration": _seconds(row), **row}
            for name, row in rows
        )
        for folder, rows in _splits(written)
    }


def _lhotse(written: Written, output: Output) -> dict[str, bytes]:
    return {
        f"{folder}.jsonl.gz": gzip.compress(
            _json_lines(_cut(output.folder / folder / n, r, output.rate) for n, r in rows), 6, mtime=0
        )
        for folder, rows in _splits(written)
    }


def _cut(path: Path, row: _Row, rate: int) -> _Row:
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


def _splits(written: Written) -> Iterator[tuple[str, Iterator[tuple[str, _Row]]]]:
    """Each split's folder, with the name in it and the row of each clip."""
    for folder, shards in groupby((shard for shard, _ in written), lambda shard: f"{shard.config}/{shard.split}"):
        rows = (row for shard in shards for row in public_columns(shard.clips).to_pylist())
        yield folder, ((f"{clip_name(r['recording_id'], Span(r['start_ms'], r['end_ms']))}.wav", r) for r in rows)


def _seconds(row: _Row) -> float:
    return float(row["end_ms"] - row["start_ms"]) / 1000


def _json_lines(rows: Iterable[_Row]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


FORMATS = {
    "arrow": Format("FLAC", write_arrow, _card),
    "parquet": Format("FLAC", write_parquet, _card),
    "webdataset": Format("FLAC", _write_tar, _card),
    "wav": Format("WAV", _write_wavs, _audiofolder),
    "nemo": Format("WAV", _write_wavs, _nemo),
    "lhotse": Format("WAV", _write_wavs, _lhotse),
}
