"""Which recognisers hear each recording of a curation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from childes_aligned.curation.align.registry import ALIGNERS
from childes_aligned.curation.recognisers.registry import Model, models_named
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.tasks import Task
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, language_named

_MULTILINGUAL = Model.named("parakeet")  # it stands in for a method's own models, if none of them knows a language


@dataclass(frozen=True)
class Ensemble:
    models: Sequence[Model]
    is_default: bool = False  # the method's own models, which give way to others where they do not know the language

    @classmethod
    def of(cls, method: str, asked: Sequence[str] | None, brought: Sequence[str]) -> "Ensemble":
        """The models that were asked for, or else those whose streams the user brought, or else the method's own."""
        row = ALIGNERS[method]
        chosen = asked or brought[: row.most_models]
        names = chosen or row.default_models
        models = models_named(names) if names else []
        if len(models) > row.most_models:
            raise UsageError(f"The {method} method takes at most {row.most_models} model(s).")
        return cls(models, is_default=not chosen)

    def for_task(self, task: Task) -> list[Model]:
        models = list(self.models)
        if self.is_default and models:
            # Only a model that lists its languages is relied on to know one.
            fitting = [model for model in models if all(map(model.knows, task.languages))]
            models = fitting if any(model.languages for model in fitting) else [_MULTILINGUAL]
        return [model.hearing(language_named(task.languages[0])) for model in models]

    def recordings_by_model(self, tasks: Sequence[Task]) -> dict[Model, list[str]]:
        """The ids of the recordings that each model hears, in whichever language."""
        heard: dict[Model, list[str]] = {}
        for task in tasks:
            for model in self.for_task(task):
                heard.setdefault(model.hearing(DEFAULT_LANGUAGE), []).append(task.recording_id)
        return heard or {model: [] for model in self.models}

    def require_languages(self, tasks: Sequence[Task], store: StreamStore, further: Sequence[Model] = ()) -> None:
        """Refuse, before any work, a language that a model would have to hear and does not know."""
        unknown: Counter[tuple[str, str]] = Counter()
        for task in tasks:
            running = [model for model in self.for_task(task) if not store.paths(model, task.recording_id)]
            for model in (*running, *further):
                unknown.update((model.name, code) for code in task.languages if not model.knows(code))
        if unknown:
            lacks = "; ".join(
                f"{name} does not know {language_named(code).name} ({code}), in {count:,} recording(s)"
                for (name, code), count in unknown.most_common(5)
            )
            raise UsageError(
                f"{lacks}. Name a model that does, as in --models whisper, bring word streams with --streams, "
                "or leave the language out of --languages."
            )
