"""Training examples for the line scorers: each simulated recording with several faulty transcripts."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage, special

from benchmarks.simulator.transcripts import Bullets, TrueLine, as_turns, partial, with_bullets, with_slips
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.joint.cues import unit
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Line
from childes_aligned.curation.align.joint.stretch import Windows, find_windows
from childes_aligned.curation.evaluation.boundaries import read_truth
from childes_aligned.curation.recognisers.acoustics.frames import Frames, measure
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import stored_tokens
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.chat_lines import speech_of

BULLET_FAULTS = [*Bullets, *[Bullets.NONE] * 5, Bullets.LOOSE]


@dataclass(frozen=True)
class Heard:
    """A simulated recording, with what the models made of it."""

    name: str
    age_months: float | None
    lines: list[TrueLine]
    frames: Frames
    emissions: TopTokens


@dataclass(frozen=True)
class Example:
    name: str
    lines: list[Line]
    truth: np.ndarray  # the frames at which each line starts and ends; NaN if it was never spoken
    evidence: Evidence
    windows: Windows


def line_words(text: str) -> list[str]:
    return Spelling().line(speech_of(text))


def heard_recordings(folder: Path, streams: Path) -> list[Heard]:
    spans = {(row.recording_id, row.utterance_index): row.span for row in read_truth(folder / "truth.tsv")}
    recordings = []
    for name in dict.fromkeys(name for name, _ in spans):
        transcript = read_chat(Source.of(folder / "transcripts" / f"{name}.cha"))
        lines = [TrueLine(u.speaker, u.text, spans[name, n]) for n, u in enumerate(transcript.utterances)]
        tokens = stored_tokens(streams / "parakeet-ctc" / f"{name}.ctm")
        child = transcript.speakers.get("CHI")
        with Recording(folder / "media" / f"{name}.mp3") as recording:
            frames = measure(recording.read, recording.duration_ms)
        recordings.append(Heard(name, child and age_in_months(child.age), lines, frames, tokens))
    return recordings


def _drifting(shape: tuple[int, ...], frames: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit size that changes over about so many frames."""
    noise = ndimage.gaussian_filter1d(random.standard_normal(shape, np.float32), frames, axis=0, truncate=2)
    return noise / noise.std()


def roughened(frames: Frames, random: np.random.Generator) -> Frames:
    """The frame network has heard the bank's voices. On other voices it is less sure, and less often right."""
    amount = random.uniform(0, 1)
    length = (len(frames.speech),)

    def shaken(probability: np.ndarray, size: float, span: float) -> np.ndarray:
        logits = special.logit(np.clip(probability, 1e-5, 1 - 1e-5)) + amount * size * _drifting(length, span, random)
        return special.expit(logits).astype(np.float32)

    child = frames.child * (1 - 0.4 * amount) + amount * (random.normal(0, 1.5) + _drifting(length, 25, random))
    # Each speaker's age is misjudged in its own way.
    slant = random.standard_normal(frames.voice.shape[1])
    child += 2.5 * amount * ndimage.uniform_filter1d(frames.voice @ slant, 15)
    voice = frames.voice + 0.17 * amount * _drifting(frames.voice.shape, 20, random)
    return frames._replace(
        speech=shaken(frames.speech, 1.2, 10),
        start=shaken(frames.start, 0.9, 12),
        end=shaken(frames.end, 0.9, 12),
        overlap=shaken(frames.overlap * (1 - 0.9 * amount), 1.2, 15),
        child=child.astype(np.float32),
        voice=unit(voice + 0.15 * amount * random.standard_normal(voice.shape[1])).astype(np.float32),
    )


def with_false_alarms(frames: Frames, lines: list[TrueLine], random: np.random.Generator) -> Frames:
    """Noises that the frame network has never met, such as a cry or a cough, can look to it like a short line."""
    result = Frames(*(column.copy() for column in frames))
    short = [line.span for line in lines if line.span.duration_ms < 900] or [lines[0].span]
    for _ in range(random.poisson(len(frames.speech) * FRAME_MS / 1000 * random.choice([0, 0.04, 0.12]))):
        start, end = (ms // FRAME_MS for ms in short[random.integers(len(short))])
        source = np.arange(max(0, start - 3), min(end + 3, len(frames.speech)))
        target = source - source[0] + random.integers(len(frames.speech) - len(source) + 1)
        is_free = frames.speech[target] < 0.5
        if is_free.mean() > 0.7:
            source = source[is_free]
            target = target[is_free]
            strength = random.uniform(0.5, 1)
            for name in ("speech", "start", "end"):
                column = getattr(result, name)
                column[target] = np.maximum(column[target], strength * getattr(frames, name)[source])
            result.child[target] = frames.child[source] + random.normal(1, 2)
            result.snr_db[target] = frames.snr_db[source]
            result.level_db[target] = frames.level_db[source] + random.normal(0, 5)
            result.voice[target] = unit(frames.voice[source] + random.normal(0, 0.2, frames.voice.shape[1]))
    return result


def foreign_stream(words: list[Word], random: np.random.Generator) -> list[Word]:
    """As another recogniser might give it: other mistakes, and words that last as long as their sound."""
    lost = random.uniform(0, 0.2)
    lead_ms = random.uniform(0, 150)
    lag_ms = random.uniform(0, 350)
    jitter_ms = random.uniform(10, 70)
    stream = []
    for word, following in zip(words, [*words[1:], None], strict=True):
        start = word.start_ms - lead_ms + random.normal(0, jitter_ms)
        end = min(word.end_ms + lag_ms, following.start_ms - lead_ms if following else np.inf)
        chance = random.random()
        if chance > lost / 2:
            text = word.text if chance > lost else words[random.integers(len(words))].text
            stream.append(Word(text, int(max(0, start)), int(max(start + 40, end, 40))))
    return stream


def half_deaf(tokens: TopTokens, random: np.random.Generator) -> TopTokens:
    """In real talk a recogniser passes over mumbles and false starts, of which synthetic voices have none."""
    missed = _drifting((len(tokens.costs),), 3, random) > special.ndtri(1 - random.uniform(0, 0.2))
    blank = len(tokens.vocabulary) - 1
    costs = np.where(tokens.tokens == blank, 0, np.minimum(tokens.costs + random.uniform(15, 50), 255))
    costs = np.where((missed & (tokens.tokens == blank).any(axis=1))[:, None], costs, tokens.costs).astype(np.uint8)
    order = np.argsort(costs, axis=1, kind="stable")
    return replace(
        tokens, tokens=np.take_along_axis(tokens.tokens, order, 1), costs=np.take_along_axis(costs, order, 1)
    )


def evidence_of(heard: Heard, streams_only: bool, random: np.random.Generator) -> Evidence:
    tokens = half_deaf(heard.emissions, random) if random.random() < 0.4 else heard.emissions
    words = Spelling().stream(tokens.words())
    frames = roughened(with_false_alarms(heard.frames, heard.lines, random), random)
    if streams_only:
        return Evidence(frames, [foreign_stream(words, random) for _ in range(random.choice([1, 1, 2, 4]))], None)
    others = [foreign_stream(words, random)] if random.random() < 0.1 else []
    return Evidence(frames, [words, *others], tokens)


def faulty_transcript(heard: Heard, other: Heard, random: np.random.Generator) -> list[TrueLine]:
    has_child = any(line.speaker == "CHI" for line in heard.lines)
    lines = as_turns(heard.lines, random) if random.random() < (0.1 if has_child else 0.6) else heard.lines
    lines = with_slips(lines, random) or lines
    foreign = [line._replace(span=None) for line in other.lines]
    chance = random.random()
    if chance < 0.12:
        lines = partial(lines, 6, random)
    elif chance < 0.3:
        lines = partial(lines, max(3, int(len(lines) * random.uniform(0.25, 0.7))), random)
    elif chance < 0.35:  # only one speaker was transcribed
        speaker = "CHI" if has_child else lines[0].speaker
        lines = [line for line in lines if line.speaker == speaker]
    elif chance < 0.42:  # the transcript is of another recording
        lines = partial(foreign, random.choice([10, len(lines)]), random)
    elif chance < 0.45:  # the recording stops early, or starts late
        lines = [*lines, *foreign[:15]] if random.random() < 0.5 else [*foreign[:15], *lines]
    return with_bullets(lines, BULLET_FAULTS[random.integers(len(BULLET_FAULTS))], random)


def _share_lines(first: Heard, second: Heard) -> bool:
    long_lines = {line.text for line in first.lines if line.text.count(" ") > 3}
    return any(line.text in long_lines for line in second.lines)


def examples_of(heard: Heard, others: list[Heard], count: int, random: np.random.Generator) -> list[Example]:
    """The last of them has word streams and no emissions."""
    examples = []
    corpus = heard.name.split("/")[2]
    alike = [other for other in others if corpus in other.name and not _share_lines(heard, other)] or others
    for number in range(count):
        if number % 2 == 0 or number == count - 1:
            evidence = evidence_of(heard, number == count - 1, random)
        other = alike[random.integers(len(alike))]
        said = [line for line in faulty_transcript(heard, other, random) if line_words(line.text)]
        lines = []
        for before, line in zip([None, *said], said, strict=False):
            overlaps = bool(before and before.span and line.span and line.span.start_ms < before.span.end_ms)
            is_marked = random.random() < (0.3 if overlaps else 0.01) and number % 2 == 1
            is_child = line.speaker in ("CHI", "SIS", "BRO")
            age_months = heard.age_months if line.speaker == "CHI" else None
            lines.append(Line(line.speaker, tuple(line_words(line.text)), line.bullet, is_marked, is_child, age_months))
        truth = np.array([line.span or (np.nan, np.nan) for line in said], float) / FRAME_MS
        if lines:
            windows = find_windows(lines, evidence.streams, evidence.length)
            examples.append(Example(heard.name, lines, truth, evidence, windows))
    return examples
