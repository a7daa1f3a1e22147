"""Merging and padding timed lines into the clips of the `general` config."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Span, Timing, Transcript
from childes_aligned.metadata.transcripts.chat_lines import is_vocal, language_of, marks_overlap

_MIN_OVERLAP_MS = 100


def general_clips(
    transcript: Transcript,
    timings: Sequence[Timing],
    other_speech: Sequence[Span],
    duration_ms: int | None,
    settings: ClipSettings,
) -> tuple[list[Clip], list[LeftOut]]:
    """Merge and pad the target children's lines. `other_speech` is talk that the transcript does not have."""
    name, lines = transcript.place.recording_id, transcript.utterances
    timed = [(line.speaker, timing.span) for line, timing in zip(lines, timings, strict=True) if timing.span]
    everything = _Neighbours([*(span for _, span in timed), *other_speech])
    clips, left_out = [], []
    for speaker in transcript.targets:
        others = _Neighbours([*(span for who, span in timed if who != speaker), *other_speech])
        own = {}
        for index in (i for i, line in enumerate(lines) if line.speaker == speaker):
            span, text = timings[index].span, lines[index].text
            if span and is_vocal(text) and language_of(text) in (None, "eng"):
                own[index] = span
            else:
                reason = timings[index].reason if not span else "not English" if is_vocal(text) else "no speech"
                left_out.append(LeftOut(name, reason, "", False, None, index, span.duration_ms if span else None))
        for indices, speech in _merge(own, others, settings):
            start, end = max(0, speech.start_ms - settings.padding_ms), speech.end_ms + settings.padding_ms
            if settings.stop_at_others:
                room = everything.room_around(speech)
                start, end = max(start, room.start_ms), min(end, room.end_ms)
            span = Span(start, min(end, duration_ms or end))
            text = " ".join(lines[i].text for i in indices)
            confidences = [c for i in indices if (c := timings[i].confidence) is not None]
            overlap = marks_overlap(text) or others.reach_into(span, _MIN_OVERLAP_MS)
            clips.append(Clip("general", span, speech, text, speaker, indices, min(confidences, default=None), overlap))
    return sorted(clips), left_out


def _merge(spans: dict[int, Span], others: "_Neighbours", settings: ClipSettings) -> list[tuple[tuple[int, ...], Span]]:
    groups: list[tuple[tuple[int, ...], Span]] = []
    for index, span in spans.items():
        if groups:
            indices, before = groups[-1]
            joined = Span(before.start_ms, max(before.end_ms, span.end_ms))
            close = before.start_ms <= span.start_ms <= before.end_ms + settings.merge_gap_ms
            gap = Span(before.end_ms, span.start_ms)
            crosses = index != indices[-1] + 1 or (gap.duration_ms > 0 and others.reach_into(gap, 0))
            if close and joined.duration_ms <= settings.max_merged_ms and not (settings.stop_at_others and crosses):
                groups[-1] = ((*indices, index), joined)
                continue
        groups.append(((index,), span))
    return groups


class _Neighbours:
    """Spans in any order, overlapping or not."""

    def __init__(self, spans: Sequence[Span]) -> None:
        by_start, by_end = sorted(spans), sorted((end, start) for start, end in spans)
        self._starts, self._ends = [start for start, _ in by_start], [end for end, _ in by_end]
        self._latest_end = [0, *accumulate((end for _, end in by_start), max)]
        self._earliest_start = [MAX_RECORDING_MS, *accumulate((start for _, start in reversed(by_end)), min)][::-1]

    def room_around(self, span: Span) -> Span:
        """How far a span can grow before it takes in more of any other."""
        before = self._latest_end[bisect_left(self._starts, span.start_ms)]
        after = self._earliest_start[bisect_right(self._ends, span.end_ms)]
        return Span(min(before, span.start_ms), max(after, span.end_ms))

    def reach_into(self, span: Span, margin_ms: int) -> bool:
        return self._latest_end[bisect_left(self._starts, span.end_ms - margin_ms)] > span.start_ms + margin_ms
