"""CTM, the format of a word stream: `recording channel start duration word [confidence]`, in seconds."""

import math
from collections.abc import Iterable
from pathlib import Path

from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.storage.sources import Source

MAX_CTM_BYTES = 256 << 20


def ctm_text(recording_id: str, words: Iterable[Word]) -> str:
    name = "_".join(recording_id.rpartition("/")[2].split())
    return "".join(f"{name} 1 {a / 1000:.3f} {(b - a) / 1000:.3f} {'-'.join(text.split())}\n" for text, a, b in words)


def read_ctm(path: Path) -> list[Word]:
    words = []
    for number, line in enumerate(Source.of(path).read_text(MAX_CTM_BYTES).splitlines(), 1):
        if not (fields := line.split()) or fields[0].startswith((";;", "#")):
            continue
        try:
            start, duration, text = float(fields[2].replace(",", ".")), float(fields[3].replace(",", ".")), fields[4]
            if not math.isfinite(1000 * (abs(start) + abs(duration))):
                raise ValueError(line)
        except (ValueError, IndexError):
            raise InputError(f"{path}, line {number}: expected 'recording channel start duration word'.") from None
        words.append(Word(text, round(1000 * start), round(1000 * (start + duration))))
    return words
