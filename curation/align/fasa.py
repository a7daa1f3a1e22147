"""A matcher in the style of FASA, which is one of the paper's baselines."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from childes_aligned.curation.align.beacon.alignment import best_spans
from childes_aligned.curation.recognisers.spelling import line_words
from childes_aligned.metadata.records import Span, Timing, Transcript, Word

_SENTENCE_PAUSE_MS, _FASA_MAX_WER = 500, 0.1


def fasa(transcript: Transcript, stream: Sequence[Word]) -> list[Timing]:
    """Each recognised sentence against its best window of the transcript, kept below a WER of 0.1.

    A stream has no speakers, so only the lines that lie wholly in a kept window get its words' times.
    """
    lines = [[word for word in line_words(line.text) if word != "xxx"] for line in transcript.utterances]
    edges, codes = [0, *accumulate(map(len, lines))], dict[str, int]()
    said = np.array([codes.setdefault(word, len(codes)) for line in lines for word in line], np.int64)
    timings = [Timing(None, "unresolved", "no recognised sentence matches")] * len(lines)
    position = 0
    for sentence in _sentences(stream):
        errors, starts = best_spans(np.array([codes.get(word.text, -1) for word in sentence], np.int64), said)
        if errors.min() < _FASA_MAX_WER * len(sentence):
            ties = np.flatnonzero(errors == errors.min())
            position = end = int(ties[np.argmin(abs(starts[ties] - position))])
            start = int(starts[end])
            for index in range(max(0, bisect_right(edges, start) - 1), bisect_right(edges, end) - 1):
                if lines[index] and edges[index] >= start:
                    first, last = (min(at - start, len(sentence) - 1) for at in (edges[index], edges[index + 1] - 1))
                    timings[index] = Timing(Span(sentence[first].start_ms, sentence[last].end_ms), "recovered")
    return timings


def _sentences(stream: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for n in range(1, len(stream) + 1):
        if n == len(stream) or stream[n].start_ms - stream[n - 1].end_ms >= _SENTENCE_PAUSE_MS:
            yield stream[first:n]
            first = n
