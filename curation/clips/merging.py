"""Merging and padding timed lines into the clips of the `general` config."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.neighbours import Neighbours
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import UNINTELLIGIBLE, LeftOut, Span, Timing, Transcript
from childes_aligned.metadata.transcripts.selection import Selection

_MIN_OVERLAP_MS = 100


class _Group(NamedTuple):
    """Lines that become one clip."""

    indices: tuple[int, ...]
    speech: Span


def general_clips(
    transcript: Transcript, selection: Selection, decision: Decision, duration_ms: int | None, settings: ClipSettings
) -> tuple[list[Clip], list[LeftOut]]:
    """The clips of the selected speakers, and those of their lines that give none."""
    lines = transcript.utterances
    timings = decision.timings
    timed = [(line.speaker, timing.span) for line, timing in zip(lines, timings, strict=True) if timing.span]
    everything = Neighbours([*(span for _, span in timed), *decision.other_speech])
    clips = []
    left_out = []
    for speaker in selection.speakers(transcript):
        others = Neighbours([*(span for who, span in timed if who != speaker), *decision.other_speech])
        usable, unusable = _sort_out_lines(transcript, selection, timings, speaker)
        left_out += unusable
        for indices, speech in _merge(transcript, usable, others, settings):
            span = _padded(speech, everything, duration_ms, settings)
            confidences = [confidence for i in indices if (confidence := timings[i].confidence) is not None]
            clip = Clip(
                config="general",
                span=span,
                speech=speech,
                text=" ".join(lines[i].text for i in indices),
                speaker=speaker,
                utterance_indices=indices,
                confidence=min(confidences, default=None),
                overlap=any(lines[i].speech.has_overlap for i in indices) or others.reach_into(span, _MIN_OVERLAP_MS),
                language=transcript.language_of(lines[indices[0]]),
            )
            clips.append(clip)
    return sorted(clips), left_out


def _sort_out_lines(
    transcript: Transcript, selection: Selection, timings: Sequence[Timing], speaker: str
) -> tuple[dict[int, Span], list[LeftOut]]:
    """The spans of a speaker's lines that can be in a clip, by their index, and a row for each other line."""
    usable = {}
    left_out = []
    for index, line in enumerate(transcript.utterances):
        if line.speaker != speaker:
            continue
        span = timings[index].span
        if span is None:
            reason = timings[index].reason or Reason.NOT_FOUND
        elif not line.speech.is_vocal:
            reason = Reason.NO_SPEECH
        elif not selection.has_language_of_line(transcript, line):
            reason = selection.language_reason
        else:
            usable[index] = span
            continue
        duration_ms = span.duration_ms if span else None
        left_out.append(LeftOut(transcript.recording_id, reason, utterance_index=index, duration_ms=duration_ms))
    return usable, left_out


def _merge(
    transcript: Transcript, spans: Mapping[int, Span], others: Neighbours, settings: ClipSettings
) -> list[_Group]:
    groups: list[_Group] = []
    last_kind = None
    for index, span in spans.items():
        line = transcript.utterances[index]
        is_kept_apart = UNINTELLIGIBLE in line.speech.words and not settings.merge_unintelligible
        kind = (transcript.language_of(line), is_kept_apart)
        if kind == last_kind and _can_join(groups[-1], index, span, others, settings):
            indices, before = groups[-1]
            groups[-1] = _Group((*indices, index), Span(before.start_ms, max(before.end_ms, span.end_ms)))
        else:
            groups.append(_Group((index,), span))
        last_kind = kind
    return groups


def _can_join(group: _Group, index: int, span: Span, others: Neighbours, settings: ClipSettings) -> bool:
    before = group.speech
    if not before.start_ms <= span.start_ms <= before.end_ms + settings.merge_gap_ms:
        return False
    if max(before.end_ms, span.end_ms) - before.start_ms > settings.max_merged_ms:
        return False
    if not settings.stop_at_others:
        return True
    gap = Span(before.end_ms, span.start_ms)
    is_next_line = index == group.indices[-1] + 1
    return is_next_line and not (gap.duration_ms > 0 and others.reach_into(gap, 0))


def _padded(speech: Span, everything: Neighbours, duration_ms: int | None, settings: ClipSettings) -> Span:
    start = max(0, speech.start_ms - settings.padding_ms)
    end = speech.end_ms + settings.padding_ms
    if settings.stop_at_others:
        room = everything.room_around(speech)
        start = max(start, room.start_ms)
        end = min(end, room.end_ms)
    return Span(start, min(end, duration_ms or end))
