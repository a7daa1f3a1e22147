"""A matcher in the style of FASA, which is one of the paper's baselines."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from childes_aligned.curation.align.beacon.alignment import best_spans
from childes_aligned.curation.align.protocol import AlignerInput, Decision
from childes_aligned.curation.align.settings import Settings
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.statuses import LineStatus

_SENTENCE_PAUSE_MS = 500
_MAX_WER = 0.1


def align(inputs: AlignerInput, settings: Settings) -> Decision:
    """Match each recognised sentence to its best window of the transcript, and keep the close matches.

    A stream has no speakers, so only the lines that lie wholly in a kept window get its words' times.
    """
    (stream,) = inputs.streams.values()
    lines = [inputs.spelling.known_words(line.speech) for line in inputs.transcript.utterances]
    edges = [0, *accumulate(map(len, lines))]
    codes: dict[str, int] = {}
    said = np.array([codes.setdefault(word, len(codes)) for line in lines for word in line], np.int64)
    timings = [Timing.unresolved(Reason.NO_MATCHING_SENTENCE)] * len(lines)
    end = 0
    for sentence in _sentences(stream):
        errors, starts = best_spans(np.array([codes.get(word.text, -1) for word in sentence], np.int64), said)
        if errors.min() >= _MAX_WER * len(sentence):
            continue
        ties = np.flatnonzero(errors == errors.min())
        end = int(ties[np.argmin(abs(starts[ties] - end))])  # the window nearest to the last one
        start = int(starts[end])
        for index in range(max(0, bisect_right(edges, start) - 1), bisect_right(edges, end) - 1):
            if lines[index] and edges[index] >= start:
                first = sentence[min(edges[index] - start, len(sentence) - 1)]
                last = sentence[min(edges[index + 1] - 1 - start, len(sentence) - 1)]
                timings[index] = Timing(Span(first.start_ms, last.end_ms), LineStatus.RECOVERED)
    return Decision(timings)


def _sentences(stream: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for n in range(1, len(stream) + 1):
        if n == len(stream) or stream[n].start_ms - stream[n - 1].end_ms >= _SENTENCE_PAUSE_MS:
            yield stream[first:n]
            first = n
