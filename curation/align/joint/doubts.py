"""A second opinion: a further recogniser that hears only the doubtful lines."""

from bisect import bisect_right
from collections.abc import Sequence

from childes_aligned.curation.align.joint.placing import Place
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.metadata.records import Span, Word

_MARGIN_MS = 700
_LONGEST_MS = 12_000


def doubtful_spans(places: Sequence[Place | None], duration_ms: int, settings: JointSettings) -> list[Span]:
    """Around the least sure lines, up to a share of the recording."""
    doubtful = [place for place in places if place and place.confidence < settings.doubt_below]
    left_ms = settings.most_doubt_share * duration_ms
    spans = []
    for place in sorted(doubtful, key=lambda place: place.confidence):
        span = Span(max(0, place.span.start_ms - _MARGIN_MS), min(duration_ms, place.span.end_ms + _MARGIN_MS))
        if span.duration_ms <= min(left_ms, _LONGEST_MS):
            spans.append(span)
            left_ms -= span.duration_ms
    merged: list[Span] = []
    for span in sorted(spans):
        if not merged or span.start_ms > merged[-1].end_ms:
            merged.append(span)
        elif span.end_ms - merged[-1].start_ms <= _LONGEST_MS:
            merged[-1] = Span(merged[-1].start_ms, max(span.end_ms, merged[-1].end_ms))
        else:
            merged.append(Span(merged[-1].end_ms, span.end_ms))
    return merged


def with_second_opinion(stream: Sequence[Word], spans: Sequence[Span], opinion: Sequence[Word]) -> list[Word]:
    """A whole stream, which has the second recogniser's words in the spans that it heard."""
    edges = [edge for span in spans for edge in span]
    elsewhere = [word for word in stream if bisect_right(edges, word.start_ms) % 2 == 0]
    return sorted([*elsewhere, *opinion], key=lambda word: word.start_ms)
