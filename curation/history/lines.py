"""Following a line of a transcript while other lines are added, removed or changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from rapidfuzz.distance import LCSseq

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.digests import digest

PlainLine = tuple[str, str, Span | None]  # its speaker, text and bullet


class Lines(NamedTuple):
    """A transcript at one moment, as a 32-bit hash of each line."""

    timed: bytes  # of each line's speaker and bullet, or 0 if it has no bullet
    worded: bytes | None  # of each line's speaker and text. A pushed release has none, as words could be guessed
    whole: str | None  # of everything together

    @classmethod
    def of(cls, lines: Sequence[PlainLine]) -> "Lines":
        timed = [_hash(f"{speaker} {tuple(bullet)}") if bullet else 0 for speaker, _, bullet in lines]
        if not any(text for _, text, _ in lines):
            return cls(_packed(timed), None, None)
        worded = _packed([_hash(f"{speaker} {text}") for speaker, text, _ in lines])
        return cls(_packed(timed), worded, digest(_packed(timed), worded))


def stored_lines(release: Release, recording_ids: Collection[str]) -> dict[str, list[PlainLine]]:
    """The lines of some of a release's recordings."""
    lines: dict[str, list[PlainLine]] = defaultdict(list)
    if recording_ids:
        table = release.read("utterances", is_among("recording_id", recording_ids)).sort_by("utterance_index")
        for row in table.select(["recording_id", "speaker", "text", "bullet_start_ms", "bullet_end_ms"]).to_pylist():
            bullet = None if row["bullet_start_ms"] is None else Span(row["bullet_start_ms"], row["bullet_end_ms"])
            lines[row["recording_id"]].append((row["speaker"], row["text"], bullet))
    return lines


def follow(index: int, old: Lines, new: Lines) -> int | None:
    """Where a line is now. None if it is gone, or if it could as well be one line as another."""
    is_unchanged = old.whole == new.whole if old.whole and new.whole else old.timed == new.timed
    if is_unchanged:
        return index
    old_timed = _unpacked(old.timed)
    if index >= len(old_timed):
        return None
    if old_timed[index] and (found := _follow_in(index, old_timed, _unpacked(new.timed))) is not None:
        return found
    if old.worded is None or new.worded is None or len(old.worded) != len(old.timed):
        return None
    found = _follow_in(index, _unpacked(old.worded), _unpacked(new.worded))
    if found is None:
        return None
    bullet = _unpacked(new.timed)[found]
    is_another_line = bullet and bullet != old_timed[index] and bullet in old_timed
    return None if is_another_line else found


def _follow_in(index: int, old: list[int], new: list[int]) -> int | None:
    """The line's partner, if every longest alignment of the two versions gives it the same one."""
    candidates = [number for number, line in enumerate(new) if line == old[index]]
    longest = LCSseq.similarity(old, new)
    if len(candidates) == old.count(old[index]) == 1 and 2 * longest >= min(len(old), len(new)):
        return candidates[0]  # there is no other like it, so it is the same line even if it has moved
    before = old[:index]
    after = old[index + 1 :]
    if LCSseq.similarity(before + after, new) == longest:
        return None
    within_reach = (n for n in candidates if index - (len(old) - longest) <= n <= index + (len(new) - longest))
    partners = [
        n
        for n in within_reach
        if LCSseq.similarity(before, new[:n]) + 1 + LCSseq.similarity(after, new[n + 1 :]) == longest
    ]
    return partners[0] if len(partners) == 1 else None


def _hash(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode()) or 1


def _packed(hashes: Sequence[int]) -> bytes:
    return np.array(hashes, "<u4").tobytes()


def _unpacked(hashes: bytes) -> list[int]:
    return list(np.frombuffer(hashes, "<u4", len(hashes) // 4).tolist())
