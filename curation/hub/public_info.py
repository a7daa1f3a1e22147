"""The part of `release.json` that may leave the machine: numbers, switches and the names of public models."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from childes_aligned.curation.align.registry import ALIGNERS
from childes_aligned.curation.clips.keyword_windows import WindowKind
from childes_aligned.curation.history.choices import published_name
from childes_aligned.curation.recognisers.registry import BUILT_IN, Model
from childes_aligned.curation.release.merged_info import MIXED
from childes_aligned.metadata.release.info import Choices, ModelRecord, ReleaseInfo

_METHODS = (*ALIGNERS, "table", "keywords", "locate", "synthetic", MIXED)
_SETTING_NAME = re.compile(r"[a-z_.]{1,64}")


def public_model_names(info: ReleaseInfo) -> dict[str, str]:
    """A local model, or a folder of streams, has a name of the user's. It is replaced."""
    names = {}
    for number, name in enumerate(dict.fromkeys([*(info.ensemble or ()), *info.models]), 1):
        is_public = name in BUILT_IN or published_name(name, info.models.get(name))
        names[name] = name if is_public else f"local-model-{number}"
    return names


def public_info(info: ReleaseInfo, models: Mapping[str, str], corpora: Collection[str]) -> ReleaseInfo:
    def is_public_model(name: str) -> bool:
        folder = Model.named(name).name
        return name in ("paper", *BUILT_IN) or published_name(folder, info.models.get(folder)) == name

    def public_values(values: Mapping[str, Any]) -> dict[str, Any]:
        """Numbers and switches, the kind of a keyword window, and the names of public models."""
        public: dict[str, Any] = {}
        for name, value in values.items():
            if not _SETTING_NAME.fullmatch(name):
                continue
            is_model = isinstance(value, str) and (is_public_model(value) or models.get(value) == value)
            if isinstance(value, dict):
                public[name] = public_values(value)
            elif isinstance(value, int | float) or value in list(WindowKind) or is_model:
                public[name] = value
        return public

    chosen = info.choices or Choices()
    choices = Choices(
        configs=chosen.configs,
        method=chosen.method if chosen.method in _METHODS else None,
        models=chosen.models if all(map(is_public_model, chosen.models or ())) else None,
        second_opinion=chosen.second_opinion if is_public_model(chosen.second_opinion or "paper") else None,
        settings=public_values(chosen.settings),
        speakers=chosen.speakers,
        languages=chosen.languages,
        phones=chosen.phones,
    )
    records = {
        models[name]: record if published_name(name, record) else ModelRecord(None, None)
        for name, record in info.models.items()
    }
    origins = [
        origin._replace(
            corpora=[name for name in origin.corpora if name in corpora],
            method=_public_method(origin.method),
            parameters=public_values(origin.parameters),
        )
        for origin in info.merged_from or ()
    ]
    return ReleaseInfo(
        method=_public_method(info.method),
        parameters=public_values(info.parameters),
        models=records,
        ensemble=None if info.ensemble is None else [models[name] for name in info.ensemble],
        asr_checked=info.asr_checked,
        manual_edit=info.manual_edit,
        choices=choices if info.choices else None,
        merged_from=[origin for origin in origins if origin.corpora] or None,
    )


def _public_method(method: str) -> str:
    return method if method in _METHODS else "other"
