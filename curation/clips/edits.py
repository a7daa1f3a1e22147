"""Applying a listener's corrections to the transcript as it is now."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.checking import LENGTH_TOLERANCE_MS
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.retimed_words import retimed_words
from childes_aligned.curation.history.edits import Edit, Edits, EditVerdict
from childes_aligned.curation.history.lines import Lines, PlainLine, follow
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import SHORTEST_LINE_MS, LeftOut, Span, Timing, Transcript
from childes_aligned.metadata.statuses import LineStatus

_LINE_NOT_FOUND = "it is gone or changed, or cannot be told from others like it"


class Correction(NamedTuple):
    """An edit whose line has been found."""

    line: int
    span: Span | None  # None: rejected


class FollowedEdits(NamedTuple):
    edits: Edits  # at their lines' present places; those whose lines were not found are dormant
    remarks: Sequence[LeftOut]

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """What the recording's result depends on."""
        live = (edit for edit in self.edits if not edit.is_dormant and edit.verdict != EditVerdict.UNDO)
        return tuple(Correction(edit.utterance_index, edit.span) for edit in live)


class PlacedEdits(NamedTuple):
    by_line: dict[int, Edit]  # the newest edit of each line that has one
    misfits: list[tuple[Edit, str]]  # the edits that cannot be applied, each with the cause


def follow_edits(transcript: Transcript, edits: Edits, media: Path | None) -> FollowedEdits:
    """Find each edit's line, and report the edits that have none."""
    if not edits:
        return FollowedEdits((), ())
    lines = [(line.speaker, line.text, line.bullet) for line in transcript.utterances]
    length_ms = None
    if media:
        with Recording(media) as recording:
            length_ms = recording.duration_ms
    found, misfits = place_edits(edits, lines, Lines.of(lines), length_ms)
    dormant = []
    remarks = []
    for edit, problem in misfits:
        dormant.append(edit._replace(is_dormant=True))
        detail = f"line {edit.utterance_index}, {(edit.text or '')[:60]!r}: {problem}. The edit stays in the release"
        remarks.append(LeftOut(transcript.recording_id, Reason.EDIT_NOT_APPLIED, detail, fault=not edit.is_dormant))
    return FollowedEdits((*dormant, *(found[index] for index in sorted(found))), remarks)


def place_edits(edits: Edits, lines: Sequence[PlainLine], now: Lines, length_ms: int | None) -> PlacedEdits:
    """Give each edit to its line among these, whose hashes are `now`. Of several edits of a line, the newest counts."""
    found: dict[int, Edit] = {}
    misfits = []
    for edit in edits:
        index = line_of(edit, lines, now)
        problem = _LINE_NOT_FOUND if index is None else problem_with_times(edit, length_ms)
        if index is not None and index in found and edit.is_older_than(found[index]):
            continue
        if index is not None and problem is None:
            heard_ms = edit.duration_ms or length_ms
            found[index] = edit._replace(
                utterance_index=index, text=lines[index][1], lines=now, duration_ms=heard_ms, is_dormant=False
            )
        elif problem and edit.verdict != EditVerdict.UNDO:
            misfits.append((edit, problem))
    return PlacedEdits(found, misfits)


def line_of(edit: Edit, lines: Sequence[PlainLine], now: Lines) -> int | None:
    """The index of the edit's line among these, whose hashes are `now`."""
    index = follow(edit.utterance_index, edit.lines, now) if edit.lines else _line_by_text(edit, lines)
    if index is None or index >= len(lines):
        return None
    text = lines[index][1]
    return index if not (edit.text and text) or edit.text == text else None


def apply_corrections(decision: Decision, corrections: Sequence[Correction]) -> Decision:
    timings = list(decision.timings)
    for index, span in corrections:
        earlier = timings[index]
        if span is None:
            timings[index] = Timing.unresolved(Reason.REJECTED, votes=earlier.votes)
        else:
            words = retimed_words(earlier.words, earlier.span, span)
            timings[index] = Timing(span, LineStatus.REVIEWED, confidence=1.0, votes=earlier.votes, words=words)
    return decision._replace(timings=timings)


def _line_by_text(edit: Edit, lines: Sequence[PlainLine]) -> int | None:
    """For an edit that does not say what the transcript was: its text decides, then its times, then its index."""
    alike = [index for index, (_, text, _) in enumerate(lines) if text == edit.text]
    if edit.span:
        alike = [index for index in alike if (bullet := lines[index][2]) and bullet.overlap_ms(edit.span)] or alike
    if edit.utterance_index in alike:
        return edit.utterance_index
    return alike[0] if len(alike) == 1 else None


def problem_with_times(edit: Edit, duration_ms: int | None) -> str | None:
    """Why an edit's times cannot be those of a line in media of this length."""
    if edit.span is None:
        return None
    if edit.span.duration_ms < SHORTEST_LINE_MS:
        return f"it would last under {SHORTEST_LINE_MS} ms, which is too short for speech"
    if duration_ms is None:
        return None
    if edit.duration_ms and abs(edit.duration_ms - duration_ms) > LENGTH_TOLERANCE_MS:
        return "its times were set on media of another length"
    return "it would end after the media" if edit.span.end_ms > duration_ms else None
