"""The faults of real transcripts: parts left out, lines out of order or never spoken, and bad bullets."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from childes_aligned.metadata.records import Span


class TrueLine(NamedTuple):
    speaker: str
    text: str
    span: Span | None  # None: never spoken
    bullet: Span | None = None


class Bullets(StrEnum):
    NONE = "none"
    GOOD = "good"
    TILED = "tiled"  # each starts where the last ended
    LOOSE = "loose"  # tiled with much silence, and some lines have none
    DRIFT = "drift"
    PATCHY = "patchy"
    USELESS = "useless"


def with_bullets(lines: list[TrueLine], fault: Bullets, random: np.random.Generator) -> list[TrueLine]:
    offset = random.uniform(-3000, 3000) if random.random() < 0.8 else random.uniform(-15_000, 15_000)
    drift = random.uniform(-0.02, 0.02)
    jitter = random.uniform(50, 350)
    loose_drift = random.random() < 0.35
    missing = random.uniform(0, 0.4) if fault in (Bullets.LOOSE, Bullets.PATCHY) else 0
    result = []
    last_end = 0
    for index, line in enumerate(lines):
        start, end = line.span or (last_end, last_end + 700)
        following = next((later.span.start_ms for later in lines[index + 1 :] if later.span), end + 1000)
        match fault:
            case Bullets.GOOD:
                start -= random.uniform(0, 2 * jitter)
                end += random.uniform(0, 2 * jitter)
            case Bullets.TILED:
                start = last_end
                end += random.uniform(-100, 2 * jitter)
            case Bullets.LOOSE:
                start = last_end if random.random() < 0.7 else start - random.uniform(0, 1500)
                end += random.random() * max(0, following - end) + random.normal(0, jitter / 2)
            case Bullets.DRIFT | Bullets.PATCHY:
                shift = random.normal(0, 3000) if fault == Bullets.PATCHY and random.random() < 0.35 else 0
                start += shift + random.normal(0, jitter)
                end += shift + random.normal(0, jitter)
            case Bullets.USELESS:
                start = last_end
                end = start + random.uniform(300, 5000)
        last_end = end
        if fault == Bullets.DRIFT or (fault == Bullets.LOOSE and loose_drift):
            start, end = (time * (1 + drift) + offset for time in (start, end))
        is_absent = fault == Bullets.NONE or random.random() < missing or not 0 <= start < end
        result.append(line._replace(bullet=None if is_absent else Span(int(start), int(end))))
    return result


def with_slips(lines: list[TrueLine], random: np.random.Generator) -> list[TrueLine]:
    """Lines left out, lines that were never spoken, neighbours swapped, and words misheard."""
    omitted = random.choice([0, 0, 0.03, 0.1])
    unspoken = random.choice([0, 0.02, 0.04])
    swapped = random.choice([0, 0.01, 0.04])
    misheard = random.choice([0, 0, 0.05, 0.2])
    vocabulary = [word for line in lines for word in line.text.split() if word.isalpha()] or ["yes"]
    result: list[TrueLine] = []
    for line in lines:
        if random.random() < omitted:
            continue
        words = line.text.split()
        words = [random.choice(vocabulary) if word.isalpha() and random.random() < misheard else word for word in words]
        result.append(line._replace(text=" ".join(words)))
        if len(result) > 1 and _could_swap(*result[-2:]) and random.random() < swapped:
            result[-2:] = result[:-3:-1]
        if random.random() < unspoken:
            invented = random.choice(vocabulary, random.choice([1, 1, 2, 3, 5]))
            result.append(TrueLine(lines[random.integers(len(lines))].speaker, " ".join(invented), None))
    return result


def with_replacements(lines: list[TrueLine], foreign: list[TrueLine], random: np.random.Generator) -> list[TrueLine]:
    """A script is not always followed, so a long line may stand where something else, about as long, was said."""
    rate = random.choice([0, 0, 0.08])
    result = []
    for line in lines:
        other = min(foreign, key=lambda other: abs(len(other.text) - len(line.text)))
        is_replaced = len(line.text.split()) > 5 and other.text != line.text and random.random() < rate
        result.append(TrueLine(line.speaker, other.text, None) if is_replaced else line)
    return result


def as_turns(lines: list[TrueLine], random: np.random.Generator) -> list[TrueLine]:
    """Some transcribers write a whole turn as one line, with its long pauses and whatever others say during it."""
    longest_pause_ms = random.uniform(600, 3000)
    joining = random.uniform(0.3, 0.9)
    result: list[TrueLine] = []
    latest: dict[str, int] = {}
    for line in lines:
        before = result[latest[line.speaker]] if line.speaker in latest else None
        if before and line.span.start_ms - before.span.end_ms < longest_pause_ms and random.random() < joining:
            span = Span(before.span.start_ms, line.span.end_ms)
            if span.duration_ms < 30_000:
                result[latest[line.speaker]] = TrueLine(line.speaker, f"{before.text} {line.text}", span)
                continue
        latest[line.speaker] = len(result)
        result.append(line)
    return result


def _could_swap(first: TrueLine, second: TrueLine) -> bool:
    if first.speaker == second.speaker or not first.span or not second.span:
        return False
    return second.span.start_ms - first.span.end_ms < 1000


def partial(lines: list[TrueLine], count: int, random: np.random.Generator) -> list[TrueLine]:
    first = random.integers(max(1, len(lines) - count + 1))
    return lines[first : first + count]
