"""What `release.json` says of a release that was merged from others."""

from collections.abc import Sequence
from typing import TypeVar

from childes_aligned.curation.history.choices import choices_of
from childes_aligned.curation.history.merging import Part
from childes_aligned.metadata.release.info import Choices, Origin, ReleaseInfo

MIXED = "mixed"  # the method of a release whose parts were made by different ones

T = TypeVar("T")


def merged_info(parts: Sequence[Part]) -> ReleaseInfo:
    """What all the parts agree on, and in `merged_from` how each corpus was made."""
    parts = [part for part in parts if part.recording_ids] or parts
    infos = [part.release.making for part in parts]
    chosen = [choices_of(part.release) for part in parts]
    common = {name: _common([vars(own)[name] for own in chosen]) for name in vars(Choices())}
    common["children"] = {pattern: child for own in chosen for pattern, child in own.children.items()}
    ensembles = [info.ensemble for info in infos if info.ensemble is not None]
    checks = [bool(part.release.making.asr_checked) for part in parts if "asr" in part.release.configs]
    return ReleaseInfo(
        method=_common([info.method for info in infos]) or MIXED,
        parameters=_common([info.parameters for info in infos]) or {},
        models={name: record for info in infos for name, record in info.models.items()},
        ensemble=list(dict.fromkeys(name for own in ensembles for name in own)) if ensembles else None,
        asr_checked=all(checks) if checks else None,
        manual_edit=sum(info.manual_edit or 0 for info in infos) or None,
        choices=Choices(**{name: value for name, value in common.items() if value}),
        children_found={corpus: basis for info in infos for corpus, basis in (info.children_found or {}).items()},
        merged_from=[origin for part in parts for origin in _origins(part)],
    )


def _common(values: Sequence[T]) -> T | None:
    return values[0] if all(value == values[0] for value in values) else None


def _origins(part: Part) -> list[Origin]:
    """A part that was itself merged stands for its own parts, as far as it still gives their corpora."""
    info = part.release.making
    corpora = sorted({part.release.places[name].corpus for name in part.recording_ids})
    chosen = choices_of(part.release)
    origins = info.merged_from or [Origin(corpora, info.method, info.parameters, chosen.speakers, chosen.languages)]
    narrowed = (own._replace(corpora=[name for name in own.corpora if name in corpora]) for own in origins)
    return [origin for origin in narrowed if origin.corpora]
