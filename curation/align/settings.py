"""Every parameter of a curation run."""

from dataclasses import dataclass, field
from typing import Any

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

    def groups(self, method: str) -> dict[str, Any]:
        """The settings records that a method uses, by name. A method's own record is the field of its name."""
        return {name: getattr(self, name) for name in (method, "clips", "asr") if getattr(self, name, None)}
