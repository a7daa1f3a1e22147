"""What `release.json` says of how a release was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class ModelRecord(NamedTuple):
    source: str | None  # a Hub id, or the name of a local folder
    revision: str | None


@dataclass(frozen=True)
class ReleaseInfo:
    method: str
    # Settings as JSON values: for most methods, the fields of each settings record under the name of its group.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    models: Mapping[str, ModelRecord] = field(default_factory=dict)
    ensemble: Sequence[str] | None = None  # the models whose word streams were used
    asr_checked: bool | None = None  # whether a recogniser filtered the asr clips
    manual_edit: int | None = None  # the number of located clips that times cannot give

    def to_json(self) -> dict[str, Any]:
        stored = {name: value for name, value in vars(self).items() if value is not None}
        stored["models"] = {name: model._asdict() for name, model in sorted(self.models.items())}
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ReleaseInfo":
        models = {
            name: ModelRecord(model.get("source"), model.get("revision"))
            for name, model in stored.get("models", {}).items()
        }
        return cls(
            method=str(stored.get("method")),
            parameters=dict(stored.get("parameters", {})),
            models=models,
            ensemble=stored.get("ensemble"),
            asr_checked=stored.get("asr_checked"),
            manual_edit=stored.get("manual_edit"),
        )
