"""Writing a TextGrid: the user's own with new times, or a new one with a tier for each speaker."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from praatio.utilities.textgrid_io import getTextgridAsStr

from childes_aligned.curation.clips.neighbours import Neighbours
from childes_aligned.curation.write_back.added_tiers import added_tiers
from childes_aligned.curation.write_back.layout import Item, count_changed, lay_out
from childes_aligned.curation.write_back.protocol import Copy, Mark, TimedTranscript
from childes_aligned.metadata.records import Span, Timing, Word
from childes_aligned.metadata.transcripts.textgrid import INTERVAL_TIER, Grid, position_of, read_grid, tiers_of
from childes_aligned.metadata.transcripts.tiers import UNRESOLVED, speech_entries

Interval = tuple[float, float, str]  # in seconds
GridTier = dict[str, Any]  # as praatio has it
Position = tuple[int, int]  # of a line's tier in the grid, and of its interval on the tier


def write_textgrid(timed: TimedTranscript) -> Copy:
    grid, positions = _own_grid(timed) if timed.format == "textgrid" else _new_grid(timed)
    items = [
        Item(str(tier), timing.span, line.bullet)
        for (tier, _), timing, line in zip(positions, timed.timings, timed.transcript.utterances, strict=True)
    ]
    spans = lay_out(items, timed.duration_ms)
    marks: dict[int, dict[int, Mark]] = defaultdict(dict)  # by the position of the tier, and of the interval on it
    for line, (position, interval) in enumerate(positions):
        tier = grid["tiers"][position]
        label = tier["entries"][interval][2]
        marks[position][interval] = Mark(line, tier["name"], label, spans[line], is_guess=items[line].span is None)
    grid["tiers"] = _with_new_times(grid["tiers"], marks, timed.timings)
    written = [mark for own in marks.values() for mark in own.values()]
    return Copy(_as_text(grid).encode(), written, shortened=count_changed(items, spans))


def _own_grid(timed: TimedTranscript) -> tuple[Grid, list[Position]]:
    grid = read_grid(timed.source)
    return grid, [position_of(entry.key) for entry in speech_entries(timed.source, tiers_of(grid), timed.selection)]


def _with_new_times(
    tiers: Sequence[GridTier], marks: Mapping[int, Mapping[int, Mark]], timings: Sequence[Timing]
) -> list[GridTier]:
    """Each speech tier is followed by the tiers that go with it, which replace older ones of the same names."""
    added = {}
    replaced = set()
    for position, own in marks.items():
        name = tiers[position]["name"]
        pieces = added_tiers((mark.span, timings[mark.line]) for mark in own.values())
        added[position] = [_tier(name + ending, pieces[ending]) for ending in pieces]
        replaced |= {name + ending for ending in (*pieces, UNRESOLVED)}
    new_tiers = []
    for position, tier in enumerate(tiers):
        if position in marks:
            new_tiers += [_retimed(tier, marks[position]), *added[position]]
        elif tier["name"] not in replaced:
            new_tiers.append(tier)
    return new_tiers


def _retimed(tier: GridTier, marks: Mapping[int, Mark]) -> GridTier:
    lines = [_interval(mark.label, mark.span) for mark in marks.values()]
    pauses = [entry for interval, entry in enumerate(tier["entries"]) if interval not in marks and entry[2]]
    return tier | {"entries": lines + _fitted_pauses(pauses, [mark.span for mark in marks.values()])}


def _new_grid(timed: TimedTranscript) -> tuple[Grid, list[Position]]:
    """Its lines have no times yet."""
    speakers = list(dict.fromkeys(line.speaker for line in timed.transcript.utterances)) or ["CHI"]
    tiers = [_tier(speaker, ()) for speaker in speakers]
    positions = []
    for line in timed.transcript.utterances:
        position = speakers.index(line.speaker)
        positions.append((position, len(tiers[position]["entries"])))
        tiers[position]["entries"].append((0, 0, line.text or "0"))
    return {"xmin": 0, "xmax": (timed.duration_ms or 1) / 1000, "tiers": tiers}, positions


def _tier(name: str, pieces: Sequence[Word]) -> GridTier:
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
