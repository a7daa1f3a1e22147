"""Every parameter of a curation run."""

from dataclasses import dataclass, field

from childes_aligned.curation.align.beacon.settings import BeaconSettings
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.clips.settings import AsrSettings, ClipSettings


@dataclass(frozen=True)
class Settings:
    """Every parameter of a run. `clips` defaults to the method's own padding rule."""

    clips: ClipSettings | None = None
    asr: AsrSettings = field(default_factory=AsrSettings)
    beacon: BeaconSettings = field(default_factory=BeaconSettings)
    joint: JointSettings = field(default_factory=JointSettings)
