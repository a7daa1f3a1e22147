"""What the search is given."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from childes_aligned.curation.align.joint.lines import Integers
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS

Doubles = NDArray[np.float64]

NONE = -1
MOST_EARLY = 4000 // FRAME_MS  # frames: by how much a line may start before the one above it
SELF_OVERLAP = 4  # frames: two lines that meet may share this much


class Problem(NamedTuple):
    # For each line
    offsets: Integers  # of its candidates, and one more for the end
    speakers: Integers
    marked: NDArray[np.bool_]  # as overlapping
    stray: Doubles  # the share of the speech around it that is in no line
    lows: Integers  # its window; these never fall
    highs: Integers
    # For each candidate
    lines: Integers
    starts: Integers
    ends: Integers
    tracks: Integers  # the segmenter's track that it lies on, or NONE
    # Running sums over the frames
    speech: Doubles
    sure_speech: Doubles
    overlap: Doubles
    letters: Doubles
