"""Telling that two recordings are one, whatever they are called."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.landmarks import Landmarks, pairs_of_copies
from childes_aligned.metadata.children.groups import Groups
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.digests import digest

_LINES_THAT_PROVE = 20  # fewer timed lines can be the same by chance, as when children read one script
_PASSAGE = "passage "  # starts the key of a passage
_PASSAGES = 4
_PASSAGE_LINES = 4


class Signature(NamedTuple):
    """Keys of a recording's content. None of them shows what the content is."""

    keys: tuple[str, ...] = ()  # two recordings that share one are copies
    weak_keys: tuple[str, ...] = ()  # the same, unless the audio of both is known and says otherwise
    landmarks: Landmarks | None = None

    @classmethod
    def of(cls, lines: Sequence[tuple[str, Span | None]], ages: Iterable[str | None]) -> "Signature":
        """From the text and the given times of a transcript's lines, or of a table's rows."""
        timed = [(text, span) for text, span in lines if span]
        if len(timed) < 2:
            return cls()
        known_ages = sorted({age for age in ages if age})
        times = np.array([span for _, span in timed[:200]], np.int64).tobytes()
        whole = digest("\n".join(text for text, _ in lines).encode(), times, known_ages)
        keys = (whole, *(_PASSAGE + digest(passage, known_ages) for passage in _passages(timed)))
        return cls(keys=keys) if len(timed) >= _LINES_THAT_PROVE else cls(weak_keys=keys)

    def with_audio(self, duration_ms: int, probes: bytes, landmarks: bytes | None) -> "Signature":
        key = fingerprint.key_of(probes)
        return self._replace(
            keys=(*self.keys, digest(key, duration_ms)) if key else self.keys,
            landmarks=None if landmarks is None else Landmarks(duration_ms, landmarks),
        )

    def public(self) -> "Signature":
        """Without the keys of passages, which are short enough for an unpublished line among them to be guessed."""
        return self._replace(
            keys=tuple(key for key in self.keys if not key.startswith(_PASSAGE)),
            weak_keys=tuple(key for key in self.weak_keys if not key.startswith(_PASSAGE)),
        )


def copy_groups(signatures: Sequence[Signature]) -> list[str]:
    """A name for each recording, which its copies share."""
    groups = Groups()
    bearers: dict[str, list[int]] = defaultdict(list)
    proofs = {key for signature in signatures for key in signature.keys}
    for number, signature in enumerate(signatures):
        for key in (*signature.keys, *signature.weak_keys):
            bearers[key].append(number)
    for key, numbers in bearers.items():
        if len(numbers) > 1 and (key in proofs or any(signatures[number].landmarks is None for number in numbers)):
            groups.join(*map(str, numbers))
    for a, b in pairs_of_copies([signature.landmarks for signature in signatures]):
        groups.join(str(a), str(b))
    return [groups.find(str(number)) for number in range(len(signatures))]


def _passages(timed: Sequence[tuple[str, Span]]) -> Iterator[list[tuple[str, int, int]]]:
    """A few lines from each of the longest, timed from the first. Some outlast a shift of the times or a correction."""
    starts = range(len(timed) - _PASSAGE_LINES + 1)
    lengths = [len(text) for text, _ in timed]
    for first in heapq.nlargest(_PASSAGES, starts, key=lengths.__getitem__):
        lines = timed[first : first + _PASSAGE_LINES]
        origin = lines[0][1].start_ms
        # Round times say nothing: two children can both say "hi" from 0 to 1000 ms.
        if len({span.duration_ms for _, span in lines if span.duration_ms % 100}) >= _PASSAGE_LINES - 1:
            yield [(text, span.start_ms - origin, span.end_ms - origin) for text, span in lines]
