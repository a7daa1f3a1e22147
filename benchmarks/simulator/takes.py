"""The bank of dry utterances and noises that scenes are mixed from, and its form on disk."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage

RATE = 16_000
LEVEL_SAMPLES = 160
_SILENT_RMS = 1e-3
_GAP_SAMPLES = 800  # between takes on disk, so that the codec does not smear one into the next


class Kind(StrEnum):
    FAMILY = "family"  # a conversation with a child, in synthetic voices
    MEETING = "meeting"  # a conversation of adults, in synthetic voices
    CHILD = "child"  # one real child reading
    ADULT = "adult"  # one real adult
    PROMPTS = "prompts"  # a synthetic adult who says one child's sentences
    BABBLE = "babble"
    BACKCHANNELS = "backchannels"
    NOISES = "noises"


@dataclass(frozen=True)
class Take:
    speaker: str  # the code in the conversation
    source: str  # whose voice it is
    text: str  # CHAT
    audio: np.ndarray


@dataclass(frozen=True)
class Group:
    """Takes that belong together, in order."""

    kind: Kind
    name: str
    takes: list[Take]
    age_months: float | None = None


def levels_db(audio: np.ndarray) -> np.ndarray:
    frames = audio[: len(audio) // LEVEL_SAMPLES * LEVEL_SAMPLES].reshape(-1, LEVEL_SAMPLES)
    return 10 * np.log10(np.square(frames).mean(axis=1) + 1e-12)


def trimmed(audio: np.ndarray, below_peak_db: float = 32) -> np.ndarray:
    levels = levels_db(audio)
    loud = np.flatnonzero(levels > levels.max() - below_peak_db)
    return audio[loud[0] * LEVEL_SAMPLES : (loud[-1] + 1) * LEVEL_SAMPLES]


def speech_only(audio: np.ndarray) -> np.ndarray:
    """A real recording from its first sustained sound to its last, without the clicks and breath at either end."""
    levels = ndimage.median_filter(levels_db(audio), 7)
    threshold = max(levels.max() - 28, min(np.percentile(levels, 5) + 8, levels.max() - 18))
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(levels > threshold)[0])]
    runs = [run for run in runs if levels[run].max() > levels.max() - 17]
    return audio[LEVEL_SAMPLES * runs[0].start : LEVEL_SAMPLES * runs[-1].stop]


def save_group(bank: Path, group: Group) -> None:
    path = bank / f"{group.kind}-{group.name}.ogg"
    with soundfile.SoundFile(path, "w", RATE, 1, compression_level=0.65) as file:
        for take in group.takes:
            file.write(np.pad(0.7 * take.audio / (np.abs(take.audio).max() + 1e-9), (0, _GAP_SAMPLES)))
    takes = [[take.speaker, take.source, take.text, len(take.audio)] for take in group.takes]
    record = {"kind": group.kind, "name": group.name, "age_months": group.age_months, "takes": takes}
    path.with_suffix(".json").write_text(json.dumps(record), encoding="utf-8")


def load_bank(bank: Path) -> dict[Kind, list[Group]]:
    groups: dict[Kind, list[Group]] = {kind: [] for kind in Kind}
    for path in sorted(bank.glob("*.json")):
        record = json.loads(path.read_text(encoding="utf-8"))
        audio, _ = soundfile.read(path.with_suffix(".ogg"), dtype="float32")
        takes = []
        start = 0
        for speaker, source, text, length in record["takes"]:
            takes.append(Take(speaker, source, text, audio[start : start + length]))
            start += length + _GAP_SAMPLES
        takes = [take for take in takes if take.audio.std() > _SILENT_RMS]
        kind = Kind(record["kind"])
        groups[kind].append(Group(kind, record["name"], takes, record["age_months"]))
    return groups
