"""The one module that relies on private names of `datasets`, which is why that library's major version is capped.

`datasets` has no public way to keep a subclass of Audio: it rebuilds stored features by name, a cast replaces them,
and a mix takes those of the first dataset. Importing this module wraps those three steps. Each wrapper acts only on a
column that already holds clips, so every other dataset behaves as it would without this package.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import datasets
import datasets.combine
import datasets.features.features
from datasets.builder import Key
from datasets.iterable_dataset import _BaseExamplesIterable

from childes_aligned.builder.clips.rows import CLIPS_MARK
from childes_aligned.builder.hf.feature import ClipAudio

__all__ = ["ExamplesIterable", "Key"]

AnyDataset: TypeAlias = datasets.Dataset | datasets.IterableDataset
_MIXERS = (
    "_concatenate_map_style_datasets",
    "_concatenate_iterable_datasets",
    "_interleave_map_style_datasets",
    "_interleave_iterable_datasets",
)


class ExamplesIterable(_BaseExamplesIterable):  # type: ignore[misc]
    """The source of an IterableDataset's rows. They are decoded already, and `state` says how far it has come."""

    is_typed = True
    sleep_on_threads_shutdown = False
    features: datasets.Features = None

    def first_state(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def state(self) -> dict[str, Any]:
        return self._state_dict or self._init_state_dict()

    def _init_state_dict(self) -> dict[str, Any]:
        self._state_dict: dict[str, Any] = self.first_state()
        return self._state_dict


def _clip_columns(dataset: AnyDataset) -> set[str]:
    return {name for name, feature in (dataset.features or {}).items() if isinstance(feature, ClipAudio)}


def _as_clips(feature: Any) -> Any:
    return ClipAudio.like(feature) if isinstance(feature, datasets.Audio) else feature


def _ready_for_cast(dataset: AnyDataset) -> AnyDataset:
    """A stream whose rows are decoded already ignores a cast. Passing them through any `map` makes it apply."""
    if isinstance(dataset, datasets.IterableDataset) and dataset._ex_iterable.is_typed:
        return dataset.remove_columns([])
    return dataset


def _wrap_stored_features(stock: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @functools.wraps(stock)
    def generate_from_dict(stored: Any) -> Any:
        marked = isinstance(stored, dict) and stored.get(CLIPS_MARK) is True
        return _as_clips(stock(stored)) if marked else stock(stored)

    return generate_from_dict


def _wrap_cast_column(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def cast_column(self: AnyDataset, column: str, feature: Any, *arguments: Any, **options: Any) -> Any:
        if column in _clip_columns(self) or isinstance(feature, ClipAudio):
            return stock(_ready_for_cast(self), column, _as_clips(feature), *arguments, **options)
        return stock(self, column, feature, *arguments, **options)

    return cast_column


def _wrap_cast(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def cast(self: AnyDataset, features: datasets.Features, *arguments: Any, **options: Any) -> Any:
        if columns := _clip_columns(self) & set(features):
            features = datasets.Features({**features, **{name: _as_clips(features[name]) for name in columns}})
            return stock(_ready_for_cast(self), features, *arguments, **options)
        return stock(self, features, *arguments, **options)

    return cast


def _wrap_mixer(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def mix(parts: Sequence[AnyDataset], *arguments: Any, **options: Any) -> Any:
        columns = {name for part in parts for name in _clip_columns(part)}
        return stock([_ready_for_mix(part, columns) for part in parts], *arguments, **options)

    return mix


def _ready_for_mix(dataset: AnyDataset, clip_columns: set[str]) -> AnyDataset:
    for name in sorted(clip_columns):
        feature = (dataset.features or {}).get(name)
        if isinstance(feature, ClipAudio):
            dataset = _ready_for_cast(dataset)
        elif isinstance(feature, datasets.Audio):
            dataset = dataset.cast_column(name, ClipAudio.like(feature))
    return dataset


def _install() -> None:
    features = datasets.features.features
    features.generate_from_dict = _wrap_stored_features(features.generate_from_dict)
    for kind in (datasets.Dataset, datasets.IterableDataset):
        kind.cast_column = _wrap_cast_column(kind.cast_column)
        kind.cast = _wrap_cast(kind.cast)
    for name in _MIXERS:
        setattr(datasets.combine, name, _wrap_mixer(getattr(datasets.combine, name)))


_install()
