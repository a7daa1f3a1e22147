"""Writing new times into the user's own SRT or WebVTT file. Only the cues' times change."""

import re
from collections import defaultdict, deque

from childes_aligned.curation.write_back.protocol import Copy, TimedTranscript
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.transcripts.chat import MAX_TRANSCRIPT_BYTES
from childes_aligned.metadata.transcripts.subtitles import read_cues, subtitle_entries

_TIME = r"\d+:[\d:]+[.,]\d+"
_CUE_TIMES = re.compile(rf"(?<![^\r\n])([ \t]*)({_TIME})([ \t]*-->[ \t]*)({_TIME})")


def write_subtitles(timed: TimedTranscript) -> Copy:
    """A cue none of whose lines has times keeps its old ones, since these formats have nowhere to say so."""
    subtitles = read_cues(timed.source)
    line_spans: dict[int, list[Span]] = defaultdict(list)
    for entry, timing in zip(subtitle_entries(subtitles), timed.timings, strict=True):
        if timing.span:
            line_spans[int(entry.key)].append(timing.span)
    # The file may have cues that were not read, such as empty ones, so a cue is found by its old times.
    pending: dict[Span, deque[list[Span]]] = defaultdict(deque)
    for number, cue in enumerate(subtitles.captions):
        pending[Span(cue.start_in_milliseconds, cue.end_in_milliseconds)].append(line_spans[number])
    mark = "," if timed.format == "srt" else "."

    def retimed(match: re.Match[str]) -> str:
        margin, start, arrow, end = match.groups()
        waiting = pending[Span(_milliseconds(start), _milliseconds(end))]
        if not waiting or not (spans := waiting.popleft()):
            return match[0]
        first = min(span.start_ms for span in spans)
        last = max(span.end_ms for span in spans)
        return f"{margin}{_clock(first, mark)}{arrow}{_clock(last, mark)}"

    return Copy(_CUE_TIMES.sub(retimed, timed.source.read_text(MAX_TRANSCRIPT_BYTES)).encode())


def _milliseconds(clock: str) -> int:
    *whole, fraction = re.split("[:.,]", clock)
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(whole)))
    return 1000 * seconds + int(fraction[:3].ljust(3, "0"))


def _clock(ms: int, mark: str) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{mark}{ms % 1000:03}"
