"""Reading what a listener changed in exported TextGrids and ELAN files, as edits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.curation.history.edits import Edit, Edits, EditVerdict, edit_of_row
from childes_aligned.curation.history.lines import Lines
from childes_aligned.curation.write_back.folder import Baseline, baselines, export_folder_of, is_changed
from childes_aligned.curation.write_back.protocol import Mark
from childes_aligned.metadata.errors import InputError, UsageError, clock, listing, warn
from childes_aligned.metadata.records import MAX_RECORDING_MS, Span
from childes_aligned.metadata.storage.paths import absolute
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.elan import read_document
from childes_aligned.metadata.transcripts.textgrid import read_grid, tiers_of
from childes_aligned.metadata.transcripts.tiers import Tier, is_pause

SUFFIXES = (".textgrid", ".eaf")


class _Label(NamedTuple):
    """What a tier holds now."""

    span: Span
    text: str


def holds_corrections(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def read_corrections(path: Path) -> dict[str, Edits]:
    """The edits in a folder that `export` wrote, or in one of its files or subfolders.

    A line whose edges were moved is accepted with its new times, and one that was deleted is rejected.
    """
    path = absolute(path)
    folder = export_folder_of(path) if path.exists() else None
    known = [own for own in baselines(folder) if (folder / own.name).is_relative_to(path)] if folder else []
    if not folder or not known:
        raise UsageError(
            f"{path} holds no TextGrid or ELAN file that export wrote, so what was corrected cannot be told. "
            "Put each corrected file back in the place of the exported one."
        )
    edits: dict[str, list[Edit]] = defaultdict(list)
    problems: list[str] = []
    for baseline in known:
        if is_changed(folder, baseline.name):
            edits[baseline.recording_id] += _edits_in(folder / baseline.name, baseline, problems)
    if problems:
        warn(f"These changes are not applied:{listing(problems)}")
    if not any(edits.values()):
        warn(f"No line in {path} has been moved or deleted since it was exported.")
    return {name: tuple(sorted(own, key=lambda edit: edit.saved_at or 0)) for name, own in edits.items() if own}


def _edits_in(path: Path, baseline: Baseline, problems: list[str]) -> Iterator[Edit]:
    source = Source.of(path)
    tiers = read_document(source).tiers if source.suffix == ".eaf" else tiers_of(read_grid(source))
    lines = Lines.of(baseline.lines)
    saved_at = path.stat().st_mtime
    for name in dict.fromkeys(mark.tier for mark in baseline.marks):
        if not any(tier.name == name for tier in tiers):
            raise InputError(f"{path} no longer has the tier {name!r}. Put it back, or give it its name again.")
        marks = [mark for mark in baseline.marks if mark.tier == name]
        for mark, label in _changes(marks, _labels(tiers, name)):
            if problem := _problem(mark, label):
                place = label or mark
                assert place is not None
                problems.append(f"{path}, {name} at {clock(place.span.start_ms)}: {problem}")
            elif mark:
                row = {
                    "recording_id": baseline.recording_id,
                    "utterance_index": mark.line,
                    "text": baseline.lines[mark.line][1],
                    "verdict": EditVerdict.ACCEPT if label else EditVerdict.REJECT,
                    "duration_ms": baseline.duration_ms,
                    "saved_at": saved_at,
                }
                yield edit_of_row(row | (label.span._asdict() if label else {}), lines)


def _labels(tiers: Sequence[Tier], name: str) -> list[_Label]:
    annotations = (own for tier in tiers if tier.name == name for own in tier.annotations if own.text.strip())
    return sorted(_Label(own.span, _tidy(own.text)) for own in annotations if own.span)


def _changes(marks: Sequence[Mark], labels: Sequence[_Label]) -> Iterator[tuple[Mark | None, _Label | None]]:
    """Each line that differs, with what it has become. A new line has no mark, and a deleted one no label."""
    written = {_Label(mark.span, _tidy(mark.label)) for mark in marks}
    present = set(labels)
    gone = [mark for mark in marks if _Label(mark.span, _tidy(mark.label)) not in present]
    come = [label for label in labels if label not in written and not is_pause(label.text)]
    by_text: dict[str, list[_Label]] = defaultdict(list)
    for label in come:
        by_text[label.text].append(label)
    # Among lines with the same words, the nearest are paired first.
    pairs = [(_distance(mark.span, own.span), mark, own) for mark in gone for own in by_text[_tidy(mark.label)]]
    unpaired_marks = set(gone)
    unpaired_labels = set(come)
    for _, mark, label in sorted(pairs):
        if mark in unpaired_marks and label in unpaired_labels:
            unpaired_marks.remove(mark)
            unpaired_labels.remove(label)
            yield mark, label
    for mark in sorted(unpaired_marks):
        reworded = min((own for own in unpaired_labels if own.span.overlap_ms(mark.span)), default=None)
        unpaired_labels -= {reworded}
        yield mark, reworded
    for label in sorted(unpaired_labels):
        yield None, label


def _problem(mark: Mark | None, label: _Label | None) -> str | None:
    if label is None:
        return None
    if mark is None or label.text != _tidy(mark.label):
        return f"{label.text[:60]!r} is new text. Change the transcript itself, and curate it again"
    if not 0 <= label.span.start_ms < label.span.end_ms <= MAX_RECORDING_MS:
        return "its times are no span"
    if mark.is_guess and (label.span.start_ms == mark.span.start_ms or label.span.end_ms == mark.span.end_ms):
        return "its place was only a guess, so both of its edges have to be set"
    return None


def _distance(a: Span, b: Span) -> int:
    return abs(a.start_ms - b.start_ms) + abs(a.end_ms - b.end_ms)


def _tidy(text: str) -> str:
    return " ".join(text.split())
