"""The passes of the search over one transcript's candidates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.choice import Choice, choose
from childes_aligned.curation.align.joint.confidence import confidence_cues
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Integers, Line, speaker_numbers
from childes_aligned.curation.align.joint.problem import Problem
from childes_aligned.curation.align.joint.profiles import Profiles
from childes_aligned.curation.align.joint.scorer import Cues, Scorer, Weights
from childes_aligned.curation.align.joint.search import search
from childes_aligned.curation.align.joint.stretch import Windows


@dataclass(frozen=True)
class Passes:
    lines: list[Line]
    windows: Windows
    candidates: Candidates
    evidence: Evidence

    def run(self, weights: Weights, count: int) -> tuple[Choice, Cues]:
        """Each line's place, and the cues for its confidence."""
        choice = self.once(weights.first_pass, None)
        for _ in range(count - 1):
            choice = self.once(weights.later_pass, self.profiles(choice))
        placed = self.candidates[choice.rows]
        placed = Candidates(np.arange(len(self.lines)), placed.starts, placed.ends, placed.cues)
        return choice, confidence_cues(self.lines, placed, choice, self.profiles(choice), self.windows)

    def once(self, scorer: Scorer, profiles: Profiles | None) -> Choice:
        scores = [scorer(profiles.cues(block) if profiles else block.cues) for block in self.candidates.blocks()]
        posterior = search(
            self.problem(profiles),
            np.concatenate(scores)[:, 0].astype(np.float64),
            np.zeros(len(self.lines)),
            scorer.transitions.astype(np.float64),
        )
        return choose(self.candidates, posterior.candidates, len(self.lines))

    def profiles(self, choice: Choice) -> Profiles:
        return Profiles(self.lines, self.candidates, choice, self.evidence)

    def problem(self, profiles: Profiles | None) -> Problem:
        return Problem(
            offsets=self.candidates.offsets(len(self.lines)),
            speakers=speaker_numbers(self.lines),
            marked=np.array([line.marked_overlap for line in self.lines]),
            stray=profiles.stray if profiles else np.zeros(len(self.lines)),
            lows=self.windows.earliest_start,
            highs=self.windows.latest_end,
            lines=self.candidates.lines,
            starts=self.candidates.starts,
            ends=self.candidates.ends,
            tracks=self._tracks,
            speech=self.evidence.speech.running,
            sure_speech=self.evidence.sure_speech.running,
            overlap=self.evidence.overlap.running,
            letters=self.evidence.heard.running,
        )

    @cached_property
    def _tracks(self) -> Integers:
        blocks = self.candidates.blocks()
        return np.concatenate([self.evidence.tracks.of_spans(block.starts, block.ends) for block in blocks])
