"""Finding given words in a transcript, and placing a window on each."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc
from rapidfuzz.distance import Indel

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.align.bullets import own_bullets
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.clips.silence import is_silent
from childes_aligned.curation.recognisers.listening import Listener
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.spelling import comparable
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.results import Result, fingerprint_of, result_of, with_columns
from childes_aligned.curation.release.tasks import media_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Span, Timing, Transcript, Word
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.chat_lines import spoken_words

WINDOWS = ("utterance", "last-second", "word")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LEAST_LIKENESS = 0.75
_AROUND_BULLET_MS, _LONGEST_HEARD_MS = 300, 20_000


@functools.lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))


def occurrences(phrase: Sequence[str], words: Sequence[str]) -> list[int]:
    return [
        at for at, word in enumerate(words) if word == phrase[0] and list(words[at : at + len(phrase)]) == list(phrase)
    ]


class _Hit(NamedTuple):
    line: int
    phrase: tuple[str, ...]


@dataclass(frozen=True)
class KeywordFinder:
    labels: dict[tuple[str, ...], str]
    window: str
    window_ms: int
    root: MediaRoot | None
    times: Path | None
    model: Model | None
    store: StreamStore

    def result(self, source: Source) -> Result | LeftOut | None:
        transcript = read_chat(source)
        targets = transcript.targets
        lines = {
            n: list(map(fold, spoken_words(u.text)))
            for n, u in enumerate(transcript.utterances)
            if u.speaker in targets
        }
        hits = [_Hit(n, phrase) for n, said in lines.items() for phrase in self.labels if occurrences(phrase, said)]
        if not hits:
            return None
        curated = self._curated(transcript)
        timed = any((curated[hit.line].span if curated else transcript.utterances[hit.line].bullet) for hit in hits)
        path = media_of(transcript, self.root) if self.root and timed else None
        if isinstance(path, LeftOut):
            return path
        with Recording(path) if path else nullcontext() as recording:
            return self._cut(transcript, hits, curated, recording)

    def _cut(
        self, transcript: Transcript, hits: Sequence[_Hit], curated: list[Timing] | None, recording: Recording | None
    ) -> Result:
        name, duration_ms = transcript.place.recording_id, recording.duration_ms if recording else None
        timings = curated or own_bullets(transcript, duration_ms)
        heard = self._listen(name, recording, [span for hit in hits if (span := timings[hit.line].span)])
        found: list[tuple[Clip, str, str]] = []
        left_out = []
        for line, phrase in hits:
            label, said = self.labels[phrase], transcript.utterances[line]
            windows = list(self._windows(phrase, timings[line], heard, duration_ms or MAX_RECORDING_MS))
            audible = [w for w in windows if not (recording and is_silent(recording, w[0], ClipSettings.silence_dbfs))]
            if not audible:
                reason = "near-silent" if windows else timings[line].reason or "no time for the word"
                left_out.append(LeftOut(name, reason, label, utterance_index=line))
            for span, check in audible:
                if any(
                    label == other and 2 * span.overlap_ms(clip.span) > span.duration_ms
                    for clip, other, _ in found[-8:]
                ):
                    left_out.append(LeftOut(name, "overlaps another clip of the word", label, utterance_index=line))
                else:
                    found.append(
                        (
                            Clip("general", span, span, said.text, said.speaker, (line,), timings[line].confidence),
                            label,
                            check,
                        )
                    )
        clips = [clip for clip, _, _ in found]
        result = result_of(transcript, timings, clips, left_out, duration_ms, fingerprint_of(recording, clips))
        return with_columns(result, label=[label for _, label, _ in found], word_check=[check for _, _, check in found])

    def _windows(
        self, phrase: tuple[str, ...], timing: Timing, heard: Sequence[Word], end_ms: int
    ) -> Iterator[tuple[Span, str]]:
        if (span := timing.span) is None:
            return
        if self.window == "utterance" or (self.window == "last-second" and span.duration_ms <= self.window_ms):
            yield span, "utterance"
        elif self.window == "last-second":
            yield Span(span.end_ms - self.window_ms, span.end_ms), "unchecked"
        else:
            for said in _spans_of(phrase, timing.words) or _spans_of(
                phrase, [w for w in heard if span.overlap_ms(Span(*w[1:]))]
            ):
                start = max(0, min((said.start_ms + said.end_ms - self.window_ms) // 2, end_ms - self.window_ms))
                yield (
                    Span(start, start + self.window_ms),
                    "word_times" if said.duration_ms <= self.window_ms else "unchecked",
                )

    def _listen(self, name: str, recording: Recording | None, spans: Sequence[Span]) -> list[Word]:
        """Only the lines that hold a word are heard, so hours of recordings take minutes."""
        if not (self.model and recording and spans):
            return []
        around = {
            Span(
                max(0, a - _AROUND_BULLET_MS), min(recording.duration_ms, b + _AROUND_BULLET_MS, a + _LONGEST_HEARD_MS)
            )
            for a, b in spans
        }
        return Listener(name, recording.path, self.store).second_opinion(self.model, sorted(around))

    def _curated(self, transcript: Transcript) -> list[Timing] | None:
        if self.times is None:
            return None
        name = transcript.place.recording_id
        rows = Release(self.times).read("utterances", pc.field("recording_id") == name).to_pylist()
        if not rows:
            return [Timing(None, "unresolved", "not in the curated release")] * len(transcript.utterances)
        if len(rows) != len(transcript.utterances) or any(
            r["text"] not in ("", u.text) for r, u in zip(rows, transcript.utterances, strict=True)
        ):
            raise InputError(f"{self.times} was made from another version of {name}. Curate it again.")
        return [
            Timing(None, "unresolved", "unresolved in the curated release")
            if row["start_ms"] is None
            else Timing(
                Span(row["start_ms"], row["end_ms"]),
                row["status"],
                "",
                row["confidence"],
                (),
                tuple(Word(**w) for w in row["words"] or ()),
            )
            for row in rows
        ]


def _spans_of(phrase: Sequence[str], words: Sequence[Word]) -> list[Span]:
    """Where timed words are the phrase or, failing that, are spelt nearly like it."""
    wanted, texts = " ".join(comparable(" ".join(phrase))), [fold(" ".join(comparable(word.text))) for word in words]
    count = len(wanted.split())
    fits = [
        Indel.normalized_similarity(wanted, " ".join(texts[at : at + count])) for at in range(len(words) - count + 1)
    ]
    best = max([_LEAST_LIKENESS, *fits])
    return [
        Span(words[at].start_ms, words[at + count - 1].end_ms) for at, fit in enumerate(fits) if fit == best and count
    ]
