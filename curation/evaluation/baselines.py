"""The paper's other sources of times, each as a release to set beside the user's."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.curation.align.beacon.alignment import best_spans
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.clips.maker import ClipMaker, Decision, failure, sort_out
from childes_aligned.curation.clips.merging import ClipSettings
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable_stream, context_of, line_words
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.assembly import Destination, assemble
from childes_aligned.curation.release.results import Result
from childes_aligned.curation.release.tasks import Plan, Task
from childes_aligned.metadata.errors import ChildesAlignedError
from childes_aligned.metadata.records import Span, Timing, Transcript, Word
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import locked

UNMERGED = ClipSettings(max_merged_ms=0, padding_ms=0, stop_at_others=False)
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


@dataclass(frozen=True)
class Baseline:
    """`name` is fasa, which works from one model's stream, or that of a source of bullets."""

    name: str
    model: Model
    store: StreamStore

    def release(self, plan: Plan, out: Path, jobs: int | None) -> Release:
        done = run_each(self._result, plan.tasks, jobs=jobs, label=self.name)
        outcomes = [failure(task.recording_id, r) if isinstance(r, ChildesAlignedError) else r for task, r in done]
        info = {
            "method": self.name,
            "parameters": {},
            "models": {},
            "ensemble": [self.model.name] * (self.name == "fasa"),
        }
        with locked(out):
            return assemble(*sort_out([*plan.skipped, *outcomes]), Destination.of(out, None, None, None), info)

    def _result(self, task: Task) -> Result:
        transcript = task.transcript
        with Recording(task.media) as recording:
            if self.name != "fasa":
                timings = own_bullets(transcript, recording.duration_ms)
            else:
                heard = Listener(task.recording_id, task.media, self.store).stream(self.model, recording.duration_ms)
                timings = fasa(transcript, comparable_stream(heard, context_of(transcript)))
            return ClipMaker(("general",), UNMERGED).result(transcript, Decision(timings), recording)
