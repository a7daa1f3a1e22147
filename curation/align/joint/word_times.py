"""The time of each word inside a line that has been placed."""

import numpy as np
from scipy import ndimage

from childes_aligned.curation.align.joint.cues import LETTERS_PER_UNKNOWN
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.hearing import Events, Template
from childes_aligned.curation.align.joint.lines import Integers, Line
from childes_aligned.curation.align.joint.matching import first_row
from childes_aligned.curation.align.joint.problem import Doubles
from childes_aligned.curation.compiled import compiled
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.metadata.records import UNINTELLIGIBLE, Word

_TOKEN_DELAY_FRAMES = 5.5  # from the start of a token's sound to the middle of the frame that has the token
_LEAST_PAUSE_FRAMES = 5
_SILENCE_RATE = 0.02  # at which the clock of speech runs on in a pause


def word_times(line: Line, start: int, end: int, evidence: Evidence) -> tuple[Word, ...]:
    """What was heard pins some letters down. The others share the speech between them."""
    sizes = np.array([LETTERS_PER_UNKNOWN if word == UNINTELLIGIBLE else len(word) for word in line.words])
    edges = np.append(0, np.cumsum(sizes))
    is_known = np.repeat([word != UNINTELLIGIBLE for word in line.words], sizes)
    letters, times = _heard_letters(line, start, end, evidence)
    positions = np.flatnonzero(is_known)[letters.astype(np.int64)] + letters % 1
    inside = (positions > 0) & (times > start) & (times < end)
    positions = np.concatenate([[0], positions[inside], [edges[-1]]])
    times = np.concatenate([[start], times[inside], [end]])

    speech = evidence.frames.speech[start:end]
    frames = np.arange(start, end + 1)
    clock = np.append(0, np.cumsum(speech + _SILENCE_RATE))
    boundaries = np.interp(np.interp(edges, positions, np.interp(times, frames, clock)), clock, frames)
    starts = boundaries[:-1].copy()
    ends = boundaries[1:].copy()
    # A pause goes between the two words whose boundary is nearest, unless it is deep inside a word.
    for (pause,) in ndimage.find_objects(ndimage.label(speech < 0.5)[0]):
        if len(sizes) > 1 and pause.stop - pause.start >= _LEAST_PAUSE_FRAMES:
            distances = np.abs(np.interp(boundaries[1:-1], frames, clock) - clock[pause.start])
            before = int(np.argmin(distances))
            if starts[before] < start + pause.start and start + pause.stop < ends[before + 1]:
                ends[before] = min(start + pause.start, ends[before] if starts[before + 1] > ends[before] else end)
                starts[before + 1] = start + pause.stop
    spans = np.rint(FRAME_MS * np.stack([starts, ends], axis=1)).astype(int).tolist()
    return tuple(Word(word, *span) for word, span in zip(line.words, spans, strict=True))


def _heard_letters(line: Line, start: int, end: int, evidence: Evidence) -> tuple[Doubles, Doubles]:
    """Positions among the letters of the line's known words, and the time of each."""
    found = []
    for channel in evidence.channels["faint" if evidence.has_emissions else "letters"]:
        events = channel.events
        low = int(events.before(np.array(start)))
        high = int(events.through(np.array(end)))
        pairs = _pairs(events, channel.spell(line.known_words), low, high)
        found.append((pairs[:, 0].astype(np.float64), events.times[pairs[:, 1]].astype(np.float64)))
    letters, times = max(found, key=lambda pair: len(pair[0]))
    # A token marks where its first letter starts, and a stream's letter marks its own middle.
    return (letters, times - _TOKEN_DELAY_FRAMES) if evidence.has_emissions else (letters + 0.5, times)


@compiled
def _pairs(events: Events, template: Template, low: int, high: int) -> Integers:
    """Rows of a position in the text and the event that was heard there, on the path that `matches` scores."""
    best = np.zeros((high - low + 1, template.letters + 1), np.float32)
    sources = np.full(best.shape, -1, np.int32)
    for step in range(1, len(best)):
        for rank in range(events.symbols.shape[1]):
            symbol = events.symbols[low + step - 1, rank]
            for row in range(first_row(template, symbol), first_row(template, symbol + 1)):
                gain = template.gains[row] * events.strengths[low + step - 1, rank]
                first = template.firsts[row]
                last = template.lasts[row]
                if best[step - 1, first] + gain > max(best[step, last], best[step - 1, last]) + 1e-4:
                    best[step, last] = best[step - 1, first] + gain
                    sources[step, last] = first
        for position in range(1, best.shape[1]):
            best[step, position] = max(best[step, position], best[step, position - 1], best[step - 1, position])
    pairs = np.zeros((len(best), 2), np.int64)
    count = 0
    step = len(best) - 1
    position = template.letters
    while step > 0 and position > 0:
        if best[step, position] == best[step, position - 1]:
            position -= 1
            continue
        if sources[step, position] >= 0:
            position = sources[step, position]
            pairs[count, 0] = position
            pairs[count, 1] = low + step - 1
            count += 1
        step -= 1
    return pairs[:count][::-1]
