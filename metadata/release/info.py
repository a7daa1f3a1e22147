"""What `release.json` says of how a release was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class ModelRecord(NamedTuple):
    source: str | None  # a Hub id, or the name of a local folder
    revision: str | None


class Origin(NamedTuple):
    """How some corpora of a merged release were made."""

    corpora: Sequence[str]
    method: str
    parameters: Mapping[str, Any]
    speakers: Sequence[str] | None = None  # as they were chosen, which says how the transcripts were read
    languages: Sequence[str] | None = None


SettingValue = bool | int | float | str | None


@dataclass(frozen=True)
class Choices:
    """What the user has chosen, as against the defaults. The next version inherits it."""

    configs: Sequence[str] | None = None
    method: str | None = None
    models: Sequence[str] | None = None
    second_opinion: str | None = None
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # by names such as beacon.beam
    children: Mapping[str, str] = field(default_factory=dict)  # the rows of the table of children
    speakers: Sequence[str] | None = None
    languages: Sequence[str] | None = None
    phones: bool = False


@dataclass(frozen=True)
class ReleaseInfo:
    method: str
    # Settings as JSON values: for most methods, the fields of each settings record under the name of its group.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    models: Mapping[str, ModelRecord] = field(default_factory=dict)
    ensemble: Sequence[str] | None = None  # the models whose word streams were used
    asr_checked: bool | None = None  # whether a recogniser filtered the asr clips
    manual_edit: int | None = None  # the number of located clips that times cannot give
    choices: Choices | None = None
    children_found: Mapping[str, str] | None = None  # for each corpus, how its children were told apart
    merged_from: Sequence[Origin] | None = None

    def to_json(self) -> dict[str, Any]:
        stored = {name: value for name, value in vars(self).items() if value is not None}
        stored["models"] = {name: model._asdict() for name, model in sorted(self.models.items())}
        if self.choices:
            stored["choices"] = {name: value for name, value in vars(self.choices).items() if value}
        if self.merged_from is not None:
            stored["merged_from"] = [origin._asdict() for origin in self.merged_from]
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
            choices=Choices(**stored["choices"]) if "choices" in stored else None,
            children_found=stored.get("children_found"),
            merged_from=[Origin(**origin) for origin in stored["merged_from"]] if "merged_from" in stored else None,
        )
