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
from childes_aligned.curation.align.joint.scorer import Cues, Weights
from childes_aligned.curation.align.joint.search import NONE, SELF_OVERLAP
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.align.joint.stretch import find_windows
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import Span

_HEARD_SHARE = 0.6  # of a line's letters
_MISFIT_SHARE = 0.5
_KNOWN_LINES = 3
_UNHEARD_RIGHT = 0.7  # the most that such a line is trusted


class Place(NamedTuple):
    start: int
    end: int
    confidence: float  # the probability that both edges are within 250 ms
    risk: float  # the probability that the span is mostly not the line's

    @property
    def span(self) -> Span:
        return Span(self.start * FRAME_MS, self.end * FRAME_MS)


def place_lines(lines: list[Line], evidence: Evidence, weights: Weights, passes: int) -> list[Place | None]:
    if not any(evidence.streams):  # with no word heard, nothing shows that the transcript is of this audio
        return [None] * len(lines)
    windows = find_windows(lines, evidence.streams, evidence.length)
    candidates = find_candidates(lines, windows, evidence, weights.shortlist)
    if not len(candidates.lines):
        return [None] * len(lines)
    choice, cues = Passes(lines, windows, candidates, evidence).run(weights, passes)
    exact, right = special.expit(weights.confidence(cues)).T
    # Order and voice can match by chance, so a stretch with no anchor, whose adults are not heard, is of other audio.
    is_misfit = cues["adults_missed_unanchored"] > _MISFIT_SHARE
    right = np.where(_is_unheard_adult(cues) | is_misfit, np.minimum(right, _UNHEARD_RIGHT), right)
    exact = np.minimum(exact, right)
    return [
        None if row == NONE else Place(int(candidates.starts[row]), int(candidates.ends[row]), float(a), 1 - float(b))
        for row, a, b in zip(choice.rows, exact, right, strict=True)
    ]


def _is_unheard_adult(cues: Cues) -> NDArray[np.bool_]:
    """Voice and order alone place such a line in the simulator, but not in real talk, where sounds are more varied.

    A speaker whom the recogniser is known to hear badly is excused.
    """
    is_badly_heard = (cues["habits_known"] > np.log1p(_KNOWN_LINES)) & (cues["usual_letters_share"] < _HEARD_SHARE)
    is_unheard = (cues["letters"] > 0) & (cues["letters_share"] < _HEARD_SHARE)
    return np.asarray((cues["is_child"] == 0) & is_unheard & ~is_badly_heard, np.bool_)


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
