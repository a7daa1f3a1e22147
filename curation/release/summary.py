"""The closing summary of a release: what was kept, and what was dropped at each step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import hours, of_configs
from childes_aligned.metadata.children.identity import Basis
from childes_aligned.metadata.children.places import below_corpus
from childes_aligned.metadata.errors import listing
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import SPLITS, TARGET_CHILD, UNNAMED_SPEAKER
from childes_aligned.metadata.release.info import Choices
from childes_aligned.metadata.release.reading import Release

_OUR_FAULTS = (Reason.DEFECT, Reason.FAILED)
_MOST_LABELS = 20
_MOST_CHILDREN = 8
# What a row of `left_out` stands for, where it is neither a line nor a recording.
_UNITS: dict[str, str] = {
    Reason.BAD_ROW: "rows",
    Reason.OTHER_SPEAKER: "rows",
    Reason.SPEAKER_NOT_CHOSEN: "rows",
    Reason.EDIT_NOT_APPLIED: "edits",
    Reason.CLIP_NOT_SEARCHED: "clips",
    Reason.CLIP_NOT_FOUND: "clips",
    Reason.CLIP_IS_A_COPY: "clips",
    Reason.CLIP_MATCHES_POORLY: "clips",
    Reason.MANUAL_EDIT: "clips",
}


class Dropped(NamedTuple):
    """All that was left out for one reason."""

    reason: str
    number: int
    unit: str
    where: str  # such as " from asr"; empty if it is left out of every config
    ms: int | None


def summary(release: Release) -> str:
    lines = [f"Release {release.version} in {release.folder}: {_counted(len(release.recordings), 'recordings')}"]
    statuses = pc.value_counts(release.column("utterances", "status")).to_pylist()
    if statuses:
        lines.append("Utterances: " + ", ".join(f"{s['counts']:,} {s['values']}" for s in sorted(statuses, key=str)))
    for config in release.configs:
        clips = of_configs(release.clips, [config])
        lines.append(f"{config}: {_size(clips)}")
        lines += [f"  {s:<11} {_size(rows)}" for s in SPLITS if len(rows := clips.filter(pc.field("split") == s))]
    choices = release.making.choices or Choices()
    lines += _shares(release, "role", "Roles", None if choices.speakers else TARGET_CHILD)
    lines += _shares(release, "language", "Languages", None if choices.languages else DEFAULT_LANGUAGE.code)
    if release.configs and "label" in release.clips.column_names:
        labels = sorted(
            pc.value_counts(release.clips["label"]).to_pylist(), key=lambda row: (-row["counts"], row["values"])
        )
        lines.append(
            "Labels: " + ", ".join(f"{row['counts']:,} {row['values'] or '(none)'}" for row in labels[:_MOST_LABELS])
        )
    lines += _guessed_children(release)
    lines += _unlabelled(release)
    if not release.configs:
        lines.append("No clips. --speakers and --languages choose whose lines become clips.")
    if steps := dropped(release):
        lines.append("Left out (each is a row of left_out.parquet):")
        for step in steps:
            lost = f" ({duration(step.ms / 3_600_000)})" if step.ms else ""
            lines.append(f"  {step.number:>7,} {_noun(step.number, step.unit)}{lost}{step.where}: {step.reason}")
    return "\n".join(lines)


def _shares(release: Release, column: str, heading: str, expected: str | None) -> Iterator[str]:
    """The clips of the first config by role or by language, unless all have the expected one."""
    clips = of_configs(release.clips, release.configs[:1])
    counts = sorted(pc.value_counts(clips[column].drop_null()).to_pylist(), key=lambda row: -row["counts"])
    if any(row["values"] != expected for row in counts):
        yield f"{heading} in {release.configs[0]}: " + ", ".join(f"{row['counts']:,} {row['values']}" for row in counts)


def _guessed_children(release: Release) -> Iterator[str]:
    """The children of each corpus whose layout is not known, so that the user can check the guess."""
    for corpus, basis in (release.making.children_found or {}).items():
        if basis != Basis.GUESS:
            continue
        own = release.clips.filter(pc.utf8_lower(pc.field("corpus")) == corpus.lower())
        recordings: dict[str, list[str]] = defaultdict(list)
        for row in own.group_by(["child_id", "recording_id"]).aggregate([]).to_pylist():
            recordings[row["child_id"]].append(below_corpus(release.places[row["recording_id"]]))
        children = [f"{child}: {_some(sorted(paths))}" for child, paths in sorted(recordings.items())]
        heading = f"Children of {corpus}, {basis} (correct them with --children):"
        yield heading + listing(children, _MOST_CHILDREN)


def _unlabelled(release: Release) -> Iterator[str]:
    clips = release.clips.filter((pc.field("speaker") == UNNAMED_SPEAKER) & (pc.field("role") == TARGET_CHILD))
    if count := pc.count_distinct(clips["recording_id"]).as_py():
        yield f"{count:,} transcript(s) name no speaker, so all their lines are taken to be the child's."


def _some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:3]) + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")


def dropped(release: Release) -> list[Dropped]:
    table = release.left_out.append_column("lines", pc.is_valid(release.left_out["utterance_index"]))
    groups = table.group_by(["config", "lines", "reason"]).aggregate([([], "count_all"), ("duration_ms", "sum")])
    is_child_only = not (release.making.choices and release.making.choices.speakers)
    steps = [
        Dropped(
            reason=row["reason"],
            number=row["count_all"],
            unit=_unit(row["reason"], row["lines"], is_child_only),
            where=f" from {row['config']}" if row["config"] else "",
            ms=row["duration_ms_sum"],
        )
        for row in groups.to_pylist()
    ]
    return sorted(steps, key=lambda step: (step.where, step.unit != "recordings", -step.number, step.reason))


def _unit(reason: str, is_of_lines: bool, is_child_only: bool) -> str:
    if not is_of_lines:
        return _UNITS.get(reason, "recordings")
    return "child lines" if is_child_only and reason != Reason.NO_PHONES else "lines"  # everyone's phones are timed


def faults(release: Release) -> str:
    """What went wrong, as against what a rule left out. Empty if nothing did."""
    rows = release.left_out.filter(pc.field("fault")).to_pylist()
    in_input = [f"{r['recording_id']}: {r['reason']}: {r['detail']}" for r in rows if r["reason"] not in _OUR_FAULTS]
    in_the_run = [f"{r['recording_id']}: {r['detail']}" for r in rows if r["reason"] in _OUR_FAULTS]
    sections = []
    if in_input:
        sections.append(f"{len(in_input)} fault(s) in the input:{listing(in_input, 20)}")
    if in_the_run:
        sections.append(f"The work failed on {len(in_the_run)} recording(s):{listing(in_the_run, 5)}")
    return "\n".join(sections)


def duration(in_hours: float) -> str:
    return f"{in_hours:,.2f} h" if in_hours >= 0.1 else f"{in_hours * 3600:.0f} s"


def _size(clips: pa.Table) -> str:
    children = pc.count_distinct(clips["child_id"]).as_py()
    return f"{_counted(len(clips), 'clips')}, {duration(hours(clips))}, {_counted(children, 'children')}"


def _counted(number: int, plural: str) -> str:
    return f"{number:,} {_noun(number, plural)}"


def _noun(number: int, plural: str) -> str:
    return plural.removesuffix("s").removesuffix("ren") if number == 1 else plural
