"""The spans in which each line might have been said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.cues import SECOND, bullet_cues, line_cues, sound_cues, voice_cues
from childes_aligned.curation.align.joint.echoes import echo_cues
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.align.joint.scorer import Cues, Scorer
from childes_aligned.curation.align.joint.stretch import Windows
from childes_aligned.curation.align.joint.text_cues import text_cues

_SHORTEST_FRAMES = 5
_LEAST_KEPT = 64  # for each line, and one more for each second of its window
_BLOCK_SPANS = 30_000
_MOST_SPANS = 20_000  # for one line
_MOST_MATCHING = 1e8  # starts times letters squared, for one line


@dataclass(frozen=True)
class Candidates:
    """Sorted by line, then by start."""

    lines: Integers
    starts: Integers
    ends: Integers
    cues: Cues

    def __getitem__(self, rows: slice | Integers | NDArray[np.bool_]) -> "Candidates":
        cues = {name: column[rows] for name, column in self.cues.items()}
        return Candidates(self.lines[rows], self.starts[rows], self.ends[rows], cues)

    def offsets(self, lines: int) -> Integers:
        """Where each line's candidates begin, and where the last line's end."""
        return np.searchsorted(self.lines, np.arange(lines + 1))

    def blocks(self) -> Iterator["Candidates"]:
        return (self[first : first + _BLOCK_SPANS] for first in range(0, max(1, len(self.lines)), _BLOCK_SPANS))

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            {name: np.concatenate([part.cues[name] for part in parts]) for name in parts[0].cues},
        )


def find_candidates(lines: list[Line], windows: Windows, evidence: Evidence, shortlist: Scorer) -> Candidates:
    parts = []
    for block in all_spans(lines, windows, evidence):
        kept = block[_best_of_each_line(block, shortlist(block.cues)[:, 0], windows)]
        cues = kept.cues | voice_cues(kept.starts, kept.ends, evidence)
        cues |= echo_cues(kept.lines, kept.starts, kept.ends, kept.cues)
        # Half precision, because these are held for the whole recording.
        parts.append(Candidates(kept.lines, kept.starts, kept.ends, {n: c.astype(np.float16) for n, c in cues.items()}))
    return Candidates.joined(parts)


def all_spans(lines: list[Line], windows: Windows, evidence: Evidence) -> Iterator[Candidates]:
    """Every pair of edges in a line's window that is about long enough for it, for some lines at a time."""
    parts: list[Candidates] = []
    first = 0
    for number, line in enumerate(lines):
        starts, ends = _spans(line, Windows(*(column[number] for column in windows)), evidence)
        parts.append(Candidates(np.full(len(starts), number), starts, ends, text_cues(line, starts, ends, evidence)))
        if number == len(lines) - 1 or sum(len(part.lines) for part in parts) > _BLOCK_SPANS:
            block = Candidates.joined(parts)
            own = lines[first : number + 1]
            block.cues.update(line_cues(own, block.lines - first, evidence))
            block.cues.update(sound_cues(block.starts, block.ends, block.cues, evidence))
            block.cues.update(evidence.tracks.cues(block.starts, block.ends))
            block.cues.update(bullet_cues(own, block.lines - first, block.starts, block.ends))
            yield block
            parts = []
            first = number + 1


def _spans(line: Line, window: Windows, evidence: Evidence) -> tuple[Integers, Integers]:
    starts = _between(evidence.starts, int(window.earliest_start), int(window.latest_start))
    ends = _between(evidence.ends, int(window.earliest_end), int(window.latest_end))
    starts = starts[_strongest(evidence.frames.start[starts], int(_MOST_MATCHING / (line.letters + 1) ** 2) + 1)]
    shortest = _SHORTEST_FRAMES + line.letters
    most_speech = SECOND * (1.3 + 0.2 * line.letters + 3 * line.unknowns)
    longest = most_speech + SECOND * min(2.5 * len(line.words) - 1.5, 6 + 0.3 * len(line.words))
    speech = evidence.speech.running
    lows = np.searchsorted(ends, starts + shortest)
    highs = np.minimum(
        np.searchsorted(ends, starts + longest), np.searchsorted(speech[ends], speech[starts] + most_speech)
    )
    counts = np.maximum(highs - lows, 0)
    ends = ends[np.arange(counts.sum()) + np.repeat(lows - (np.cumsum(counts) - counts), counts)]
    starts = np.repeat(starts, counts)
    kept = _strongest(evidence.frames.start[starts] * evidence.frames.end[ends], _MOST_SPANS)
    return starts[kept], ends[kept]


def _between(edges: Integers, low: int, high: int) -> Integers:
    return edges[np.searchsorted(edges, low) : np.searchsorted(edges, high, "right")]


def _strongest(strengths: Floats, most: int) -> Integers:
    """Their positions, in order."""
    if len(strengths) <= most:
        return np.arange(len(strengths))
    return np.sort(np.argpartition(-strengths, most)[:most])


def _best_of_each_line(block: Candidates, scores: Floats, windows: Windows) -> NDArray[np.bool_]:
    kept = np.zeros(len(scores), bool)
    for line, first, count in zip(*np.unique(block.lines, return_index=True, return_counts=True), strict=True):
        most = _LEAST_KEPT + (windows.latest_end[line] - windows.earliest_start[line]) // SECOND
        kept[first + _strongest(scores[first : first + count], most)] = True
    return kept
