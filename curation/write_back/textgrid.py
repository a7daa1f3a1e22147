"""Writing a TextGrid: the user's own with new times, or a new one with a tier for each speaker."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from praatio.utilities.textgrid_io import getTextgridAsStr

from childes_aligned.curation.clips.neighbours import Neighbours
from childes_aligned.curation.write_back.added_tiers import added_tiers
from childes_aligned.curation.write_back.layout import Item, count_changed, lay_out
from childes_aligned.curation.write_back.protocol import Copy, Mark, TimedTranscript
from childes_aligned.metadata.records import Span, Word
from childes_aligned.metadata.transcripts.textgrid import INTERVAL_TIER, Grid, position_of, read_grid, tiers_of
from childes_aligned.metadata.transcripts.tiers import UNRESOLVED, speech_entries

Interval = tuple[float, float, str]  # in seconds


def write_textgrid(timed: TimedTranscript) -> Copy:
    if timed.format == "textgrid":
        grid = read_grid(timed.source)
        positions = [position_of(entry.key) for entry in speech_entries(timed.source, tiers_of(grid), timed.selection)]
    else:
        grid, positions = _new_grid(timed)
    entries = [grid["tiers"][tier]["entries"][number] for tier, number in positions]
    old_spans = [line.bullet for line in timed.transcript.utterances]
    items = [
        Item(str(tier), new.span, old) for (tier, _), new, old in zip(positions, timed.timings, old_spans, strict=True)
    ]
    spans = lay_out(items, timed.duration_ms)
    lines_by_tier: dict[int, list[int]] = defaultdict(list)
    marks = []
    for line, (tier, _) in enumerate(positions):
        lines_by_tier[tier].append(line)
        marks.append(Mark(line, grid["tiers"][tier]["name"], entries[line][2], spans[line], items[line].span is None))

    tiers = []
    replaced = set()
    for position, tier in enumerate(grid["tiers"]):
        tiers.append(tier)
        if lines := lines_by_tier.get(position):
            numbers = {positions[line][1] for line in lines}
            pauses = [entry for number, entry in enumerate(tier["entries"]) if number not in numbers and entry[2]]
            retimed = [_interval(marks[line].label, spans[line]) for line in lines]
            tier["entries"] = retimed + _fitted_pauses(pauses, [spans[line] for line in lines])
            added = added_tiers((spans[line], timed.timings[line]) for line in lines)
            tiers += [_tier(tier["name"] + ending, pieces) for ending, pieces in added.items()]
            replaced |= {tier["name"] + ending for ending in (*added, UNRESOLVED)}
    stale = {id(tier) for tier in grid["tiers"] if tier["name"] in replaced}
    grid["tiers"] = [tier for tier in tiers if id(tier) not in stale]
    return Copy(_as_text(grid).encode(), marks, shortened=count_changed(items, spans))


def _new_grid(timed: TimedTranscript) -> tuple[Grid, list[tuple[int, int]]]:
    """A grid whose lines have no times yet, and the position of each line's tier and interval."""
    speakers = list(dict.fromkeys(line.speaker for line in timed.transcript.utterances)) or ["CHI"]
    tiers = [_tier(speaker, ()) for speaker in speakers]
    positions = []
    for line in timed.transcript.utterances:
        position = speakers.index(line.speaker)
        positions.append((position, len(tiers[position]["entries"])))
        tiers[position]["entries"].append((0, 0, line.text or "0"))
    return {"xmin": 0, "xmax": (timed.duration_ms or 1) / 1000, "tiers": tiers}, positions


def _tier(name: str, pieces: Sequence[Word]) -> dict[str, Any]:
    entries = [_interval(piece.text, piece.span) for piece in pieces]
    return {"class": INTERVAL_TIER, "name": name, "entries": entries}


def _interval(label: str, span: Span) -> Interval:
    return span.start_ms / 1000, span.end_ms / 1000, label


def _fitted_pauses(pauses: Sequence[Interval], lines: Sequence[Span]) -> list[Interval]:
    """An interval with a label such as `sil` stays where its middle is still free, and gives way to the lines."""
    neighbours = Neighbours(lines)
    fitted = []
    for start, end, label in pauses:
        middle = Span(round(500 * (start + end)), round(500 * (start + end)) + 1)
        if not neighbours.reach_into(middle, 0):
            room = neighbours.room_around(middle)
            span = Span(max(round(1000 * start), room.start_ms), min(round(1000 * end), room.end_ms))
            if span.duration_ms > 0:
                fitted.append(_interval(label, span))
    return fitted


def _as_text(grid: Grid) -> str:
    """The grid grows if a line lies beyond it."""
    times = [time for tier in grid["tiers"] for *edges, _ in tier["entries"] for time in edges]
    extent = {"xmin": min([grid["xmin"], *times]), "xmax": max([grid["xmax"], *times])}
    tiers = [tier | extent for tier in grid["tiers"]]
    return str(getTextgridAsStr({**extent, "tiers": tiers}, "long_textgrid", True, minimumIntervalLength=None))
