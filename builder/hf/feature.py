"""The feature of the `audio` column. It needs neither torch nor torchcodec, and stock `datasets` reads it as Audio."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import datasets
import numpy as np
import pyarrow as pa

from childes_aligned.builder.audio import flac
from childes_aligned.builder.audio.arrays import Floats, at_rate, to_int16

_CLIP_FILE = re.compile(r"_\d+_\d+\.(flac|wav)$")


@dataclass(eq=False, repr=False)
class ClipAudio(datasets.Audio):  # type: ignore[misc]
    """Decodes to a dict of `array` (float32), `sampling_rate` and `path`. It equals a stock Audio with its settings."""

    childes_aligned: bool = field(default=True, init=False)  # `rows.CLIPS_MARK`, by which a stored one is known

    @classmethod
    def like(cls, stock: datasets.Audio) -> Self:
        return cls(**_settings(stock))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, datasets.Audio) and _settings(self) == _settings(other)

    def encode_example(self, value: Any) -> dict[str, Any]:
        if isinstance(value, str | Path):
            return {"bytes": None, "path": str(value)}
        if isinstance(value, bytes | bytearray):
            return {"bytes": value, "path": None}
        if not isinstance(value, dict):
            return dict(super().encode_example(value))
        if "array" not in value:
            return {"bytes": value.get("bytes"), "path": value.get("path")}
        samples = to_int16(np.asarray(value["array"], np.float32))
        return {"bytes": flac.encode(samples.T, int(value["sampling_rate"])), "path": value.get("path")}

    def cast_storage(self, storage: pa.Array) -> pa.StructArray:
        if pa.types.is_struct(storage.type) and storage.type.get_all_field_indices("array"):
            return pa.array([value and self.encode_example(value) for value in storage.to_pylist()], self.pa_type)
        return super().cast_storage(storage)

    def decode_example(self, value: Any, token_per_repo_id: object = None) -> dict[str, Any]:
        if not isinstance(value, dict) or "array" in value:
            value = self.encode_example(value)
        samples, rate = self._samples(value, token_per_repo_id)
        if self.sampling_rate:
            samples = at_rate(samples, rate, self.sampling_rate)
        return {"array": samples, "sampling_rate": self.sampling_rate or rate, "path": value["path"]}

    def _samples(self, value: dict[str, Any], token_per_repo_id: object) -> tuple[Floats, int]:
        """In a mixed dataset, the other dataset's rows get the samples that stock `datasets` gives, if it can."""
        if datasets.config.TORCHCODEC_AVAILABLE and not _CLIP_FILE.search(value["path"] or ""):
            decoder = super().decode_example(value, token_per_repo_id)
            return decoder["array"], decoder["sampling_rate"]
        samples, rate = flac.decode(value["bytes"] or Path(value["path"]).read_bytes())
        return samples if samples.ndim == 1 else samples.mean(axis=1), rate


def _settings(feature: datasets.Audio) -> dict[str, Any]:
    return {setting.name: getattr(feature, setting.name) for setting in fields(datasets.Audio) if setting.init}
