"""Filling `dataset_card.md` from a release's own figures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.rows import public_columns
from childes_aligned.builder.clips.tables import hours, of_configs
from childes_aligned.builder.export.card_header import LICENCE, DataFiles, card_text, configs_header
from childes_aligned.curation.align.registry import ALIGNERS
from childes_aligned.curation.release.changes import Change
from childes_aligned.curation.release.summary import dropped
from childes_aligned.metadata.children.ages import AGE_BANDS, age_band
from childes_aligned.metadata.records import SPLITS
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import Release

_TEMPLATE = Path(__file__).parents[2] / "dataset_card.md"
_GATE = (
    "This dataset is derived from recordings of children in TalkBank. Access is for non-commercial research under "
    "TalkBank's Ground Rules. You must cite each corpus that you use, and must not redistribute the data, upload them "
    "to services that keep them, or try to identify anyone in them."
)
_METHODS = {
    **{name: method.description for name, method in ALIGNERS.items()},
    "table": "The times and text were imported unchanged from a timestamps table. Credit its authors too.",
    "keywords": "Each clip is a window on an utterance that holds a keyword.",
    "locate": "The times were found by matching existing clips against the recordings.",
}


def as_text(value: object) -> str:
    """Whatever a release holds stays text: not markup, a link or a new table cell."""
    return re.sub(r"[^\w ,;/+-]|_", lambda match: f"&#{ord(match[0])};", " ".join(str(value).split()))


def fill_card(
    release: Release,
    repo: str,
    tag: str,
    files: DataFiles,
    with_audio: bool,
    withheld: Sequence[str],
    audit: str | None = None,
    changes: str = "",
) -> str:
    """`audit` is what `audit_summary` gives, and `changes` is what `describe_changes` gives."""
    clips = release.clips
    info = release.making
    bands = pa.array([age_band(age) for age in clips["age_months"].to_pylist()], pa.string())
    clips = clips.append_column("band", bands)
    corpora = _values(clips, "corpus")
    columns = [[column.name, column.type] for column in public_columns(release.clips).schema]
    if with_audio:
        columns.insert(0, ["audio", "Audio"])
    fields = {
        "repo": repo,
        "tag": tag,
        "config": release.configs[0],
        "kind": "holds 16 kHz FLAC audio, times and text" if with_audio else "holds times and text, and no audio",
        "stock": "the audio too" if with_audio else "only the times and text",
        "by_split": _breakdown(clips, release.configs, "split", SPLITS),
        "by_corpus": _breakdown(clips, release.configs, "corpus", corpora),
        "by_role": _breakdown(clips, release.configs, "role", _values(clips, "role")),
        "by_language": _breakdown(clips, release.configs, "language", _values(clips, "language")),
        "by_age": _breakdown(clips, release.configs, "band", AGE_BANDS),
        "features": _table(["Column", "Type"], columns),
        "audit": audit or "No sample of these times has been checked by ear.",
        "changes": changes or "This is the first version.",
        "method": _methods(info),
        "models": ", ".join(map(as_text, info.models)) or "none",
        "asr_check": "were" if info.asr_checked else "were not",
        "dropped": _table(
            ["Left out", "Count", "Reason"],
            ([step.unit + step.where, f"{step.number:,}", step.reason] for step in dropped(release)),
        ),
        "withheld": f"{', '.join(map(as_text, withheld))}: times only, which `load_dataset` leaves out."
        if withheld
        else "None.",
        "citations": "\n".join(_citation(release, corpus) for corpus in corpora),
    }
    header = {
        "license": LICENCE,
        "task_categories": ["automatic-speech-recognition"],
        "tags": ["child-speech", "childes", "talkbank"],
        "extra_gated_prompt": _GATE,
        "extra_gated_fields": {"Affiliation": "text", "I will follow TalkBank's Ground Rules": "checkbox"},
        "configs": configs_header(files),
    }
    return card_text(header, Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(fields))


def describe_changes(old: Release, new: Release, since: str, changes: Sequence[Change]) -> str:
    """Counts and the names of corpora, and no text of any clip."""
    rows = (
        [own.config, *(f"{count:,}" for count in (own.added, own.removed, own.moved, own.reworded))]
        + [f"{hours:.2f}" for hours in own.hours]
        for own in changes
    )
    table = _table(["Config", "Added", "Removed", "Moved", "Reworded", "Hours before", "Hours now"], rows)
    before = set(_values(old.clips, "corpus"))
    now = set(_values(new.clips, "corpus"))
    sentences = [
        f"{heading}: {', '.join(map(as_text, sorted(corpora)))}."
        for heading, corpora in (("New corpora", now - before), ("Corpora that are gone", before - now))
        if corpora
    ]
    sentences.append(
        "No child is in another split. `childes-aligned diff` lists the clips that differ between two tags."
    )
    return f"The clips that differ from those of {as_text(since)}:\n\n{table}\n\n{' '.join(sentences)}"


def _methods(info: ReleaseInfo) -> str:
    corpora: dict[str, list[str]] = defaultdict(list)
    for origin in info.merged_from or ():
        corpora[origin.method] += origin.corpora
    if len(corpora) < 2:
        return _method(next(iter(corpora), info.method))
    return " ".join(f"For {', '.join(map(as_text, own))}: {_method(method)}" for method, own in corpora.items())


def _method(name: str) -> str:
    return _METHODS.get(name, f"The method is {as_text(name)}.")


def _values(clips: pa.Table, column: str) -> list[str]:
    return sorted(pc.unique(clips[column].drop_null()).to_pylist())


def _breakdown(clips: pa.Table, configs: Sequence[str], column: str, values: Sequence[str]) -> str:
    rows = []
    for config in configs:
        own = of_configs(clips, [config])
        for value in values:
            if len(part := own.filter(pc.field(column) == value)):
                children = pc.count_distinct(part["child_id"]).as_py()
                rows.append([config, value, f"{len(part):,}", f"{hours(part):.2f}", children])
    return _table(
        ["Config", {"band": "Child's age in years"}.get(column, column.title()), "Clips", "Hours", "Children"], rows
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [
        [str(c) if re.fullmatch(r"[\d.,]+|[A-Za-z]+(_[A-Za-z]+)*", str(c)) else as_text(c) for c in row] for row in rows
    ]
    return (
        "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells)) if cells else "Nothing."
    )


def _citation(release: Release, corpus: str) -> str:
    place = next((place for place in release.places.values() if place.corpus == corpus), None)
    if place is None or not place.collection:
        return f"- {as_text(corpus)}: find its page in the [index of corpora](https://talkbank.org/childes/access/)"
    bank = "phon" if place.recording_id.lower().startswith("phon") else "childes"
    page = f"https://talkbank.org/{bank}/access/{quote(place.collection, safe='')}/{quote(corpus, safe='')}.html"
    return f"- [{as_text(corpus)}]({page})"
