"""The cues from which a placed line's confidence is worked out."""

import numpy as np

from childes_aligned.curation.align.joint.candidates import Candidates
from childes_aligned.curation.align.joint.choice import Choice
from childes_aligned.curation.align.joint.lines import Line
from childes_aligned.curation.align.joint.problem import Doubles
from childes_aligned.curation.align.joint.profiles import Profiles, nearby_sum
from childes_aligned.curation.align.joint.scorer import Cues
from childes_aligned.curation.align.joint.stretch import Windows
from childes_aligned.curation.align.joint.totals import Totals

_REACHES = {"close": 2, "wide": 12}  # lines on each side
_FEW_ANCHORS = 0.15  # for each word
_FLOOR = 1e-3


def confidence_cues(
    lines: list[Line], placed: Candidates, choice: Choice, profiles: Profiles, windows: Windows
) -> Cues:
    """`placed` has a row for each line, which means nothing where the line has no place."""
    cues = profiles.cues(placed)
    cues["exact"] = _log_odds(choice.exact)
    cues["right"] = _log_odds(choice.right)
    cues["spoken"] = _log_odds(choice.spoken)
    cues["line_before"] = _log_odds(np.append(0.5, choice.right[:-1]))
    cues["line_after"] = _log_odds(np.append(choice.right[1:], 0.5))
    # Whether the transcript is of this audio at all. It is judged on each side, as either may be where it stops being.
    words = np.array([len(line.known_words) for line in lines], np.float64)
    heard = placed.cues["words_share"] * choice.right * words
    for name, reach in _REACHES.items():
        cues[f"{name}_heard"] = nearby_sum(heard, reach) / (nearby_sum(words, reach) + 2)
        cues[f"{name}_placed"] = nearby_sum(choice.right, reach) / nearby_sum(np.ones(len(lines)), reach)
    wide = _REACHES["wide"]
    cues["wide_anchors"] = nearby_sum(windows.anchors.astype(np.float64), wide) / (nearby_sum(words, wide) + 2)
    # An adult whose words are not heard tells against the transcript, as a young child does not.
    is_adult = 1 - placed.cues["is_child"]
    adult_words = nearby_sum(words * is_adult, wide)
    cues["adults_missed"] = (adult_words - nearby_sum(heard * is_adult, wide)) / (adult_words + 5)
    is_anchored = np.minimum(cues["wide_anchors"] / _FEW_ANCHORS, 1)
    cues["adults_missed_unanchored"] = cues["adults_missed"] * (1 - is_anchored)
    # So do many words that are not heard, from a speaker who is otherwise heard well.
    usual = cues["usual_words_share"]
    cues["missed_against_habit"] = np.log1p(words * usual * np.maximum(usual - cues["words_share"], 0))
    numbers = np.arange(len(lines))
    sides = [(numbers - wide, numbers + 1), (numbers, numbers + wide + 1)]
    shares = [(Totals(heard).sum(*side) + 1) / (Totals(words).sum(*side) + 3) for side in sides]
    cues["worse_side_heard"] = np.minimum(*shares)
    return cues


def _log_odds(probability: Doubles) -> Doubles:
    bounded = np.clip(probability, 0, 1)
    odds: Doubles = np.log((bounded + _FLOOR) / (1 - bounded + _FLOOR)) / 3
    return odds
