"""The models do better on the bank's voices than on real ones, so their output is made worse before it is fitted on."""

from dataclasses import replace

import numpy as np
from scipy import ndimage, special

from benchmarks.simulator.transcripts import TrueLine
from childes_aligned.curation.align.joint.cues import unit
from childes_aligned.curation.recognisers.acoustics.frames import Frames
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS
from childes_aligned.curation.recognisers.emissions import STEPS_PER_NAT
from childes_aligned.curation.recognisers.top_tokens import TopTokens
from childes_aligned.metadata.records import Word


def _drifting(shape: tuple[int, ...], frames: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit size that changes over about so many frames."""
    noise = ndimage.gaussian_filter1d(random.standard_normal(shape, np.float32), frames, axis=0, truncate=2)
    return noise / noise.std()


def roughened(frames: Frames, random: np.random.Generator) -> Frames:
    """The frame network has heard the bank's voices. On other voices it is less sure, and less often right."""
    amount = random.uniform(0, 1)
    voice_amount = amount * random.uniform(1, 1.8)
    length = (len(frames.speech),)

    def shaken(probability: np.ndarray, size: float, span: float) -> np.ndarray:
        logits = special.logit(np.clip(probability, 1e-5, 1 - 1e-5)) + amount * size * _drifting(length, span, random)
        return special.expit(logits).astype(np.float32)

    child = frames.child * (1 - 0.4 * amount) + amount * (random.normal(0, 1.5) + _drifting(length, 25, random))
    # Each speaker's age is misjudged in its own way.
    slant = random.standard_normal(frames.voice.shape[1])
    child += 2.5 * amount * ndimage.uniform_filter1d(frames.voice @ slant, 15)
    voice = frames.voice + 0.17 * voice_amount * _drifting(frames.voice.shape, 20, random)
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


def with_misses(frames: Frames, lines: list[TrueLine], random: np.random.Generator) -> Frames:
    """The frame network can miss a voice that is unlike any it has met, or the soft end of a line."""
    scale = np.ones(len(frames.speech), np.float32)
    rate = random.choice([0, 0, 0.03, 0.1])
    for line in lines:
        start, end = (ms // FRAME_MS for ms in line.span)
        if random.random() < rate:
            scale[max(0, start - 4) : end + 4] = random.uniform(0.02, 0.5)
        elif random.random() < rate:
            scale[max(start, end - random.integers(5, 25)) : end + 4] = random.uniform(0.02, 0.5)
    return frames._replace(speech=scale * frames.speech, start=scale * frames.start, end=scale * frames.end)


def with_restless_noise(frames: Frames, random: np.random.Generator) -> Frames:
    """In some real rooms it takes seconds of shuffling and breathing for speech."""
    if random.random() < 0.65:
        return frames
    length = (len(frames.speech),)
    logits = random.uniform(-5, -1) + 2.5 * _drifting(length, 40, random) + 2 * _drifting(length, 6, random)
    noise = (special.expit(logits) * (1 - ndimage.maximum_filter1d(frames.speech, 9))).astype(np.float32)
    change = np.gradient(noise)
    return frames._replace(
        speech=np.maximum(frames.speech, noise),
        start=np.clip(2 * change, frames.start, 1),
        end=np.clip(-2 * change, frames.end, 1),
    )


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
    return muffled(tokens, missed * random.uniform(2, 6))


def muffled(tokens: TopTokens, nats: np.ndarray) -> TopTokens:
    """In each frame, every token but the blank becomes less likely by so much."""
    is_blank = tokens.tokens == len(tokens.vocabulary) - 1
    costs = np.where(is_blank, 0, np.minimum(tokens.costs + STEPS_PER_NAT * nats[:, None], 255))
    costs = np.where(((nats > 0) & is_blank.any(axis=1))[:, None], costs, tokens.costs).astype(np.uint8)
    order = np.argsort(costs, axis=1, kind="stable")
    return replace(
        tokens, tokens=np.take_along_axis(tokens.tokens, order, 1), costs=np.take_along_axis(costs, order, 1)
    )
