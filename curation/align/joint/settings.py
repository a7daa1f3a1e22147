"""The joint decoder's parameters. Scores are for one 20 ms frame, against leaving that frame to no line."""

from dataclasses import dataclass, fields

from childes_aligned.metadata.ranges import POSITIVE, SHARE, Range, check_settings


@dataclass(frozen=True)
class JointSettings:
    # What counts as sound
    snr_db: float = 5.2
    tail_db: float = 22.0  # this far below what came just before, it is the room's echo
    faint_db: float = 17.0  # this far below the recording's speech, it is background
    hiss_db: float = 12.0  # an s or a sh counts as this much louder than it is
    unvoiced_discount: float = 0.4
    # Evidence at each frame
    sound_bonus: float = 0.4
    silence_cost: float = 0.6
    stream_weight: float = 1.0
    mismatch_cost: float = 0.2
    letter_weight: float = 1.0
    voice_weight: float = 0.35
    echo_weight: float = 1.4
    voice_bonus_limit: float = 0.6
    voice_cost_limit: float = 2.7
    wildcard_cost: float = 0.1
    # The shape of a line
    least_frames_per_letter: float = 1.7
    frames_per_word: int = 14  # beyond these two, a word pays stretch_cost
    frames_per_letter: int = 5
    stretch_cost: float = 0.6
    pause_open_cost: float = 1.5
    pause_cost: float = 0.06
    hesitant_frames: float = 6.0  # of long pause in the mean line, which halves a speaker's pause_cost
    pause_sound_cost: float = 0.2
    edge_cost: float = 3.0  # for starting or ending in the midst of sound
    skip_cost: float = 5.0
    skip_cost_per_word: float = 2.0
    overlap_open_cost: float = 5.0
    overlap_cost: float = 1.0
    marked_overlap_cost: float = 0.6
    bullet_weight: float = 1.5
    # Passes and decisions
    passes: int = 3
    min_fit: float = 0.29  # the share of words heard, below which a stretch of transcript is not of this audio
    min_confidence: float = 0.35
    doubt_below: float = 0.6  # lines less sure than this go to the second opinion
    most_doubt_share: float = 0.3  # of the recording's length

    def __post_init__(self) -> None:
        shares = ["unvoiced_discount", "min_fit", "min_confidence", "doubt_below", "most_doubt_share"]
        ranges = {field.name: Range(0, 1000) for field in fields(self)} | dict.fromkeys(shares, SHARE)
        ranges["hesitant_frames"] = POSITIVE
        ranges["least_frames_per_letter"] = Range(0, 10)
        ranges["passes"] = Range(1, 20)
        check_settings("joint", self, ranges)
