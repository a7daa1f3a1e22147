"""The user's choices of configs and settings, as they pass from one version to the next."""

from collections.abc import Mapping
from dataclasses import replace

from childes_aligned.builder.hf.fetching import REPO_ID
from childes_aligned.curation.align.registry import ALIGNERS, method_named
from childes_aligned.curation.align.settings import Settings
from childes_aligned.curation.clips.maker import CONFIGS
from childes_aligned.curation.recognisers.registry import BUILT_IN, Model
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.info import Choices, ModelRecord, SettingValue
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.transcripts.selection import Names, Selection, as_names, language_codes

_DEFAULT_MODELS_OF_0_1 = (["parakeet", "wav2vec2"], ["parakeet", "canary", "whisper", "wav2vec2"])
_MIN_CONFIDENCE_OF_0_1 = 0.35


def choices_of(release: Release) -> Choices:
    """A release of version 0.1 lists every parameter, so the user's choices are those that are not its defaults."""
    info = release.making
    if info.choices is not None:
        return info.choices
    if info.method not in ALIGNERS:
        return Choices()
    defaults = flattened(default_settings(info.method), info.method)
    recorded = {
        f"{group}.{key}": value
        for group, values in info.parameters.items()
        if isinstance(values, dict) and group != "joint"  # its weights were not for users to set
        for key, value in values.items()
    }
    settings = {name: value for name, value in recorded.items() if defaults.get(name, value) != value}
    if settings.get("asr.model") in (*(info.ensemble or ()), "parakeet"):  # it was picked, and not chosen
        del settings["asr.model"]
    if (least := info.parameters.get("joint", {}).get("min_confidence")) not in (None, _MIN_CONFIDENCE_OF_0_1):
        settings["joint.min_confidence"] = least
    if info.ensemble is None:  # it was imported
        return Choices(configs=release.configs if "asr" in release.configs else None, settings=settings)
    models = [published_name(name, info.models.get(name)) for name in info.ensemble]
    is_own_choice = all(models) and info.ensemble not in _DEFAULT_MODELS_OF_0_1
    configs = release.configs if "general" not in release.configs or not info.asr_checked else CONFIGS
    return Choices(configs or None, info.method, list(filter(None, models)) if is_own_choice else None, None, settings)


def published_name(name: str, record: ModelRecord | None) -> str | None:
    """The built-in name or Hub id by which anyone can load a model. None for a local model or stored streams."""
    source = record.source if record else None
    if name in BUILT_IN and source == BUILT_IN[name].source:
        return name
    return source if source and REPO_ID.fullmatch(source) and Model.named(source).name == name else None


def resolve_selection(inherited: Choices, speakers: Names | None, languages: Names | None) -> tuple[Choices, Selection]:
    """The choices to pass on, and the speakers and languages for a run."""
    choices = replace(
        inherited,
        speakers=as_names(speakers or ()) or inherited.speakers,
        languages=language_codes(languages or ()) or inherited.languages,
    )
    return choices, selection_of(choices)


def selection_of(choices: Choices) -> Selection:
    return Selection.of(choices.speakers, choices.languages)


def default_settings(method: str) -> Settings:
    return Settings(clips=method_named(method).default_clips)


def flattened(settings: Settings, method: str) -> dict[str, SettingValue]:
    """The settings that a method uses, by names such as `beacon.beam`."""
    groups = settings.groups(method)
    return {f"{group}.{key}": value for group, record in groups.items() for key, value in vars(record).items()}


def resolve_settings(
    method: str, given: Settings | Mapping[str, SettingValue] | None, inherited: Mapping[str, SettingValue]
) -> tuple[Settings, dict[str, SettingValue]]:
    """The settings for a run, and the choices to pass on.

    A `Settings` record replaces what is inherited. A mapping changes only the settings that it names.
    """
    defaults = flattened(default_settings(method), method)
    chosen = dict(inherited)
    if isinstance(given, Settings):
        chosen = {name: value for name, value in chosen.items() if name not in defaults}
        chosen |= {name: value for name, value in flattened(given, method).items() if value != defaults[name]}
    for name, value in given.items() if isinstance(given, Mapping) else ():
        if name not in defaults:
            raise UsageError(f"No parameter {name!r}. With --method {method} there are: {', '.join(defaults)}.")
        chosen[name] = _parsed(name, value, defaults[name]) if isinstance(value, str) else value
    groups = default_settings(method).groups(method)
    for name, value in chosen.items():
        if name in defaults:
            group, key = name.split(".")
            groups[group] = replace(groups[group], **{key: value})
    return Settings(**groups), chosen


def _parsed(name: str, text: str, default: SettingValue) -> SettingValue:
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return text if default is None else type(default)(text)
    except (KeyError, ValueError):
        raise UsageError(f"{name} takes a value like {default}, not {text!r}.") from None
