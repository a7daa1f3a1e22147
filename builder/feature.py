"""An Audio feature that needs neither torch nor torchcodec. On disk it is the stock feature."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import soxr
from datasets.features.features import _FEATURE_TYPES

from .audio import flac
from .audio.recording import to_int16
from .rows import audio_schema


@dataclass
class ClipAudio(datasets.Audio):  # type: ignore[misc]
    """Decodes to a dict of `array` (float32), `sampling_rate` and `path`."""

    def encode_example(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            return dict(super().encode_example(value))
        if "array" not in value:
            return {"bytes": value.get("bytes"), "path": value.get("path")}
        samples = to_int16(np.asarray(value["array"], np.float32))
        return {"bytes": flac.encode(samples, int(value["sampling_rate"])), "path": value.get("path")}

    def cast_storage(self, storage: pa.Array) -> pa.StructArray:
        if pa.types.is_struct(storage.type) and storage.type.get_all_field_indices("array"):
            return pa.array([value and self.encode_example(value) for value in storage.to_pylist()], self.pa_type)
        return super().cast_storage(storage)

    def decode_example(self, value: dict[str, Any], token_per_repo_id: object = None) -> dict[str, Any]:
        if "array" in value:
            samples, rate = value["array"], value["sampling_rate"]
        else:
            samples, rate = flac.decode(value["bytes"] or Path(value["path"]).read_bytes())
        if self.sampling_rate and self.sampling_rate != rate:
            samples, rate = soxr.resample(samples, rate, self.sampling_rate, "VHQ"), self.sampling_rate
        return {"array": samples, "sampling_rate": rate, "path": value.get("path")}


# A dataset that comes back from the cache of `map`, or from `load_from_disk`, has its features rebuilt by name.
# Without torchcodec the stock class can only raise, so this one takes its place.
if not datasets.config.TORCHCODEC_AVAILABLE:
    _FEATURE_TYPES["Audio"] = ClipAudio


def features_of(clips: pa.Table, rate: int) -> datasets.Features:
    stock = datasets.Features.from_arrow_schema(audio_schema(clips, rate))
    return datasets.Features({**stock, "audio": ClipAudio(sampling_rate=rate)})
