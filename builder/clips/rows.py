"""Rows of clips joined to their cut audio, in the form that `datasets` stores."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.clips.cutting import Part
from childes_aligned.metadata.records import Span

CLIPS_MARK = "childes_aligned"  # a key of a stored Audio feature, which stock `datasets` ignores
BATCH_ROWS = 100
AUDIO_TYPE = pa.struct({"bytes": pa.binary(), "path": pa.string()})


def public_columns(clips: pa.Table) -> pa.Table:
    return clips.drop_columns(["config"]) if "config" in clips.column_names else clips


def audio_schema(clips: pa.Table, rate: int) -> pa.Schema:
    """Marked by hand as the stock Audio feature, since importing `datasets` to do so would take a second."""
    features = {"audio": {"sampling_rate": rate, "_type": "Audio", CLIPS_MARK: True}}
    fields = [("audio", AUDIO_TYPE), *((field.name, field.type) for field in public_columns(clips).schema)]
    return pa.schema(fields, {"huggingface": json.dumps({"info": {"features": features}})})


def batches(clips: pa.Table) -> Iterator[pa.Table]:
    """Copies, whose bytes do not depend on the table that they were part of."""
    clips = public_columns(clips)
    for start in range(0, len(clips), BATCH_ROWS):
        batch = clips.slice(start, BATCH_ROWS)
        yield pa.Table.from_pydict(batch.to_pydict(), pa.schema([(f.name, f.type) for f in batch.schema]))


def with_audio(clips: pa.Table, parts: Mapping[str, Part], folder: Path) -> Iterator[pa.Table]:
    for batch in batches(clips):
        rows = batch.select(["recording_id", "start_ms", "end_ms"]).to_pylist()
        audio = []
        for name, group in groupby(rows, lambda row: row["recording_id"]):
            part, spans = parts[name], [Span(row["start_ms"], row["end_ms"]) for row in group]
            for span, data in zip(spans, part.read(folder, spans), strict=True):
                audio.append({"bytes": data, "path": f"{clip_name(name, span)}.{part.container.lower()}"})
        yield pa.Table.from_arrays([pa.array(audio, AUDIO_TYPE), *batch.columns], schema=audio_schema(batch, part.rate))


def clip_name(recording_id: str, span: Span) -> str:
    return f"{recording_id}_{span.start_ms}_{span.end_ms}"
