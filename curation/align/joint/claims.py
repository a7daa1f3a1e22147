"""What the other lines already account for, in and around a span, going by where the last pass placed them."""

import numpy as np

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.cues import NEAR, SECOND
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.align.joint.problem import Doubles
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.align.joint.totals import Totals


class _Claimed:
    """Each placed line claims a share of something that is spread over the frames, such as time or speech."""

    def __init__(self, amounts: Doubles, placed: Candidates, shares: Doubles) -> None:
        changes = np.zeros(len(amounts) + 1)
        np.add.at(changes, placed.starts, shares)
        np.add.at(changes, placed.ends, -shares)
        self._placed = placed
        self._shares = shares
        self.all = Totals(amounts)
        self._claimed = Totals(amounts * np.cumsum(changes)[:-1])

    def by_others(self, lines: Integers, starts: Integers, ends: Integers) -> Floats:
        """How much of each span's amount is claimed by lines other than the span's own."""
        low = np.maximum(starts, self._placed.starts[lines])
        high = np.maximum(np.minimum(ends, self._placed.ends[lines]), low)
        own = self._shares[lines] * self.all.sum(low, high)
        return np.asarray(np.maximum(self._claimed.sum(starts, ends) - own, 0), np.float32)


class Claims:
    def __init__(self, placed: Candidates, right: Doubles, evidence: Evidence) -> None:
        self._time = _Claimed(np.ones(evidence.length), placed, right)
        self._speech = _Claimed(np.diff(evidence.sure_speech.running), placed, right)
        self._letters = _Claimed(np.diff(evidence.heard.running), placed, right * placed.cues["letters_precision"])

    def cues(self, lines: Integers, starts: Integers, ends: Integers) -> Cues:
        cues: Cues = {
            "claimed_by_others": np.minimum(self._time.by_others(lines, starts, ends) / (ends - starts), 2),
            "claimed_before": self._time.by_others(lines, starts - NEAR, starts) / NEAR,
            "claimed_after": self._time.by_others(lines, ends, ends + NEAR) / NEAR,
            # A word that was heard once was said by one speaker, although two lines have it.
            "letters_taken": self._letters.by_others(lines, starts, ends) / (self._letters.all.sum(starts, ends) + 1),
        }
        # Speech beside a line that no other line explains may be its first or last word.
        for name, span in {"loose_before": (starts - SECOND, starts), "loose_after": (ends, ends + SECOND)}.items():
            loose = self._speech.all.sum(*span) - self._speech.by_others(lines, *span)
            cues[name] = np.log1p(np.maximum(loose, 0) / NEAR)
        return cues
