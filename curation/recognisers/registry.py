"""From a name, a Hub id or a folder to a recogniser. Nothing heavy is imported until one is loaded."""

import functools
import json
import pkgutil
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from childes_aligned.curation.recognisers.protocol import Recogniser
from childes_aligned.metadata.errors import ChildesAlignedError, ModelError, UsageError
from childes_aligned.metadata.extras import require_extras
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, ENGLISH, EUROPEAN_LANGUAGES, Language
from childes_aligned.metadata.release.info import ModelRecord
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.paths import user_path


class Family(NamedTuple):
    recogniser: str  # as module:class in `models`
    extra: str = "curation"  # that installs its libraries
    is_told_language: bool = True  # False if it hears the same whatever the language is said to be


# By the `model_type` of a checkpoint's config, or by the prefix that names a library.
FAMILIES = {
    "parakeet_ctc": Family("parakeet_ctc:ParakeetCtc", is_told_language=False),
    "parakeet_tdt": Family("parakeet:Parakeet", is_told_language=False),
    "canary": Family("canary:Canary"),
    "whisper": Family("whisper:Whisper"),
    "wav2vec2": Family("wav2vec2:Wav2Vec2", is_told_language=False),
    "qwen3_asr": Family("qwen3:Qwen3"),
    "granite_speech": Family("granite:Granite", "granite", is_told_language=False),
    "nemo": Family("nemo_models:Nemo", "nemo"),
    "whisperx": Family("whisperx_pipeline:WhisperX", "whisperx"),
}


class Checkpoint(NamedTuple):
    family: str
    source: str
    languages: frozenset[str] | None = None  # the codes of all that it knows; None if they are too many to list


ENGLISH_ONLY = frozenset({ENGLISH.code})
_EUROPEAN = frozenset(language.code for language in EUROPEAN_LANGUAGES)
_GRANITE = frozenset({"eng", "fra", "deu", "spa", "por"})
BUILT_IN = {
    "parakeet-ctc": Checkpoint("parakeet_ctc", "nvidia/parakeet-ctc-0.6b", ENGLISH_ONLY),
    "parakeet": Checkpoint("parakeet_tdt", "nvidia/parakeet-tdt-0.6b-v3", _EUROPEAN),
    "canary": Checkpoint("canary", "nvidia/canary-1b-v2", _EUROPEAN),
    "whisper": Checkpoint("whisper", "openai/whisper-small"),
    "wav2vec2": Checkpoint("wav2vec2", "facebook/wav2vec2-base-960h", ENGLISH_ONLY),
    "qwen3": Checkpoint("qwen3_asr", "Qwen/Qwen3-ASR-1.7B-hf"),
    "granite": Checkpoint("granite_speech", "ibm-granite/granite-speech-3.3-2b", _GRANITE),
    "whisperx": Checkpoint("whisperx", "Systran/faster-whisper-large-v3"),
    "nemo-parakeet": Checkpoint("nemo", "nvidia/parakeet-tdt-0.6b-v3", _EUROPEAN),
    "nemo-canary": Checkpoint("nemo", "nvidia/canary-1b-v2", _EUROPEAN),
}
PAPER = ("parakeet", "canary", "whisperx", "qwen3")
MAX_MODELS = 12


@dataclass(frozen=True)
class Model:
    name: str  # the folder of its streams
    source: str | None = None  # a Hub id or a local path; None if only its stored streams are known
    family: str | None = None  # None: whatever its config says
    language: Language = DEFAULT_LANGUAGE

    @classmethod
    def named(cls, name: str) -> "Model":
        """`parakeet`, `owner/name`, a folder, `nemo:...`, `whisperx:...`, or the name of stored streams."""
        if name in BUILT_IN:
            return cls(name, BUILT_IN[name].source, BUILT_IN[name].family)
        family, _, source = name.partition(":") if name.startswith(("nemo:", "whisperx:")) else ("", "", name)
        path = user_path(source)
        is_local = path.is_file() or (path / "config.json").exists()
        label = path.resolve().name if is_local else source
        folder = re.sub(r"[^\w.+-]+", "--", f"{family}--{label}" if family else label).strip(".")
        if is_local:
            return cls(folder, str(path.resolve()), family or None)
        return cls(folder, source, family or None) if "/" in source or family else cls(folder)

    @property
    def languages(self) -> frozenset[str] | None:
        """The codes of the languages that it knows, if there is a list."""
        return BUILT_IN[self.name].languages if self.name in BUILT_IN else None

    def knows(self, language: str) -> bool:
        """Without a list, the word of the user who names the model is taken."""
        return self.languages is None or language in self.languages

    def hearing(self, language: Language) -> "Model":
        """This model, set to a language if it takes one."""
        return replace(self, language=language) if not self.family or FAMILIES[self.family].is_told_language else self

    @property
    def revision(self) -> str | None:
        """What the weights on this machine are, if it has them. No request is made."""
        if self.source is None:
            return None
        if (path := Path(self.source)).is_absolute() and path.exists():
            files = [path] if path.is_file() else sorted(file for file in path.iterdir() if file.is_file())
            return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
        from huggingface_hub import constants

        ref = Path(constants.HF_HUB_CACHE, f"models--{self.source.replace('/', '--')}", "refs", "main")
        return ref.read_text(encoding="utf-8").strip() if ref.exists() else None

    @property
    def public_source(self) -> str | None:
        """For a release, which may be published: no local path."""
        return self.source and (Path(self.source).name if Path(self.source).is_absolute() else self.source)

    @property
    def record(self) -> ModelRecord:
        return ModelRecord(self.public_source, self.revision)


def models_named(names: Sequence[str] | str) -> list[Model]:
    names = names.split(",") if isinstance(names, str) else names
    models = list(dict.fromkeys(Model.named(n) for name in names for n in (PAPER if name == "paper" else [name])))
    if not 0 < len(models) <= MAX_MODELS or len({model.name for model in models}) < len(models):
        raise UsageError(f"Name from 1 to {MAX_MODELS} models, each under a name of its own.")
    return models


def require(models: Iterable[Model]) -> None:
    """Report all that is missing at once, before any work starts."""
    extras = set()
    for model in models:
        if model.source is None:
            raise UsageError(
                f"{model.name!r} has no stored streams, and is not a Hub id, a model's folder or one of: "
                f"{', '.join(BUILT_IN)}."
            )
        extras.add(FAMILIES[model.family].extra if model.family else "curation")
    require_extras("Running these models", extras)


def family_of(model: Model) -> str:
    if model.family:
        return model.family
    from transformers.utils import cached_file

    family = json.loads(Path(cached_file(model.source, "config.json")).read_text(encoding="utf-8")).get("model_type")
    if family not in FAMILIES:
        raise ModelError(f"{model.source} is a {family} model. The supported families are: {', '.join(FAMILIES)}.")
    return str(family)


def load(model: Model) -> Recogniser:
    """Kept for the life of the process, so that a worker loads each model once. So is a failure.

    A model is held for one language at a time, so that a corpus of many languages needs no more memory.
    """
    revision = model.revision if model.source and Path(model.source).is_absolute() else None
    held = _held(model.hearing(DEFAULT_LANGUAGE), revision)
    if model.language not in held:
        held.clear()
        held[model.language] = _load(model)
    loaded = held[model.language]
    if isinstance(loaded, ChildesAlignedError):
        raise loaded
    return loaded


@functools.lru_cache(maxsize=MAX_MODELS)
def _held(model: Model, revision: str | None) -> dict[Language, Recogniser | ChildesAlignedError]:
    return {}


def _load(model: Model) -> Recogniser | ChildesAlignedError:
    require([model])
    try:
        kind = pkgutil.resolve_name(f"{__package__}.models.{FAMILIES[family_of(model)].recogniser}")
        recogniser: Recogniser = kind(model.source, model.language)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        return ModelError(f"The model {model.source} could not be loaded: {error}")
    return recogniser
