"""The tables of a release. docs/release-format.md describes each column."""

import re
from collections.abc import Iterable

import pyarrow as pa

FORMAT = "childes-aligned"
FORMAT_VERSION = 1
MANUAL_EDIT = "manual_edit"  # a located clip that no plain cut gives
CONFIG_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def _schema(required: dict[str, pa.DataType], optional: dict[str, pa.DataType]) -> pa.Schema:
    return pa.schema([*(pa.field(name, kind, nullable=False) for name, kind in required.items()), *optional.items()])


_TEXT = pa.string()
_MS = pa.int64()
_INDEX = pa.int32()
_SPAN = {"start_ms": _MS, "end_ms": _MS}

TIMED_TEXTS = pa.list_(pa.struct({"text": _TEXT, **_SPAN}))  # words or phones
_KEYS = pa.list_(_TEXT)
_EDIT = pa.struct(
    {
        "utterance_index": _INDEX,
        "text": _TEXT,
        "verdict": _TEXT,
        **_SPAN,
        "lines": pa.struct({"timed": pa.binary(), "worded": pa.binary(), "whole": _TEXT}),
        "duration_ms": _MS,
        "saved_at": pa.float64(),
        "origin": _TEXT,
        "is_dormant": pa.bool_(),
    }
)

# Further columns of the clips that `keywords` and `locate` make.
KEYWORD_COLUMNS = {"label": _TEXT, "word_check": _TEXT, "source_clip": _TEXT, "match": _TEXT, "score": pa.float32()}

# Columns that releases of earlier versions do not have. They are read as null.
LATER_COLUMNS = frozenset({"media", "clip_prints", "role", "language", "phones"})

SCHEMAS = {
    "recordings": _schema(
        {"recording_id": _TEXT, "corpus": _TEXT, "path": _TEXT},
        {
            "collection": _TEXT,
            "duration_ms": _MS,
            "fingerprint": pa.binary(),
            "split": _TEXT,
            "media": _TEXT,
            "clip_prints": pa.binary(),
        },
    ),
    "utterances": _schema(
        {"recording_id": _TEXT, "utterance_index": _INDEX, "speaker": _TEXT, "text": _TEXT, "status": _TEXT},
        {
            **_SPAN,
            "bullet_start_ms": _MS,
            "bullet_end_ms": _MS,
            "confidence": pa.float32(),
            "votes": pa.list_(pa.struct({"model": _TEXT, **_SPAN})),
            "words": TIMED_TEXTS,
            "phones": TIMED_TEXTS,
            "role": _TEXT,
            "language": _TEXT,
        },
    ),
    "clips": _schema(
        {
            "config": _TEXT,
            "clip_id": _TEXT,
            "recording_id": _TEXT,
            **_SPAN,
            "text": _TEXT,
            "child_id": _TEXT,
            "split": _TEXT,
            "corpus": _TEXT,
        },
        {
            "speaker": _TEXT,
            "child_age": _TEXT,
            "age_months": pa.float64(),
            "child_sex": _TEXT,
            "child_group": _TEXT,
            "utterance_indices": pa.list_(_INDEX),
            "confidence": pa.float32(),
            "overlap": pa.bool_(),
            "role": _TEXT,
            "language": _TEXT,
        },
    ),
    "children": _schema({"child_id": _TEXT, "split": _TEXT}, {}),
    "left_out": _schema(
        {"recording_id": _TEXT, "reason": _TEXT, "detail": _TEXT, "fault": pa.bool_()},
        {"config": _TEXT, "utterance_index": _INDEX, "duration_ms": _MS},
    ),
    # A row for each recording of this version or any earlier one. A release of version 0.1 has no such table.
    "history": _schema(
        {"recording_id": _TEXT, "names": _KEYS, "former_names": _KEYS, "keys": _KEYS, "weak_keys": _KEYS},
        {
            "path": _TEXT,
            "split": _TEXT,
            "named_child": _TEXT,
            "duration_ms": _MS,
            "landmarks": pa.binary(),
            "edits": pa.list_(_EDIT),
        },
    ),
}


INFO = "release.json"
FILES = (*(f"{name}.parquet" for name in SCHEMAS), INFO)


def in_config_order(configs: Iterable[str]) -> list[str]:
    """`general` comes first, and is the default."""
    return sorted(configs, key=lambda name: (name != "general", name))
