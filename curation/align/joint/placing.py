"""From lines and evidence to each line's place and how sure it is."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from childes_aligned.curation.align.joint.candidates import find_candidates
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Line
from childes_aligned.curation.align.joint.passes import Passes
from childes_aligned.curation.align.joint.problem import NONE, SELF_OVERLAP
from childes_aligned.curation.align.joint.scorer import Cues, Weights
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.align.joint.stretch import find_windows
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import Span

_LIKELY_RISK = 0.4
_LONG_LINE_WORDS = 6
_WELL_HEARD_SHARE = 0.75  # of a speaker's words
_UNHEARD_SHARE = 1 / 3  # of a line's
_CLEAR_OVERLAP = 0.3
_CONTRADICTED_RIGHT = 0.5  # the most that such a line is trusted


class Place(NamedTuple):
    start: int
    end: int
    confidence: float  # the probability that both edges are within 250 ms
    risk: float  # the probability that the span is mostly not the line's

    @property
    def span(self) -> Span:
        return Span(self.start * FRAME_MS, self.end * FRAME_MS)

    @property
    def is_likely(self) -> bool:
        return self.risk < _LIKELY_RISK


def place_lines(lines: list[Line], evidence: Evidence, weights: Weights, passes: int) -> list[Place | None]:
    if not any(evidence.streams):  # with no word heard, nothing shows that the transcript is of this audio
        return [None] * len(lines)
    windows = find_windows(lines, evidence.streams, evidence.length)
    candidates = find_candidates(lines, windows, evidence, weights.shortlist)
    if not len(candidates.lines):
        return [None] * len(lines)
    choice, cues = Passes(lines, windows, candidates, evidence).run(weights, passes)
    exact, right = special.expit(weights.confidence(cues)).T
    right = np.where(_is_contradicted(lines, cues), np.minimum(right, _CONTRADICTED_RIGHT), right)
    exact = np.minimum(exact, right)
    return [
        None if row == NONE else Place(int(choice.starts[n]), int(choice.ends[n]), float(exact[n]), 1 - float(right[n]))
        for n, row in enumerate(choice.rows)
    ]


def _is_contradicted(lines: Sequence[Line], cues: Cues) -> NDArray[np.bool_]:
    """A long line of a speaker who is heard well, in whose place other words were heard, and no other line's.

    Voice and order all speak for such a line, and the simulator has too few of them for the confidence to learn better.
    """
    is_long = np.array([len(line.known_words) >= _LONG_LINE_WORDS for line in lines])
    is_missed = (cues["usual_words_share"] > _WELL_HEARD_SHARE) & (cues["words_share"] < _UNHEARD_SHARE)
    has_other_words = (cues["letters_ratio"] > np.log(0.5)) & (cues["claimed_by_others"] < _CLEAR_OVERLAP)
    return np.asarray(is_long & is_missed & has_other_words, np.bool_)


def kept_lines(lines: Sequence[Line], places: Sequence[Place | None], settings: JointSettings) -> list[Place | None]:
    """The places that are sure enough, with each speaker's in order.

    Each line's place was chosen on its own, so two of one speaker may clash. Then the surer one stays.
    """
    kept: list[Place | None] = [None] * len(lines)
    earlier: dict[str, list[tuple[int, Place]]] = defaultdict(list)
    for position, (line, place) in enumerate(zip(lines, places, strict=True)):
        most_risk = settings.max_risk if line.is_child else settings.max_adult_risk
        if place is None or place.confidence < settings.min_confidence or place.risk > most_risk:
            continue
        own = earlier[line.speaker]
        while own and own[-1][1].end - place.start > SELF_OVERLAP and own[-1][1].risk > place.risk:
            own.pop()
        free = own[-1][1].end if own else 0
        if free - place.start <= SELF_OVERLAP:
            own.append((position, place._replace(start=max(place.start, free))))
    for own in earlier.values():
        for position, place in own:
            kept[position] = place
    return kept
