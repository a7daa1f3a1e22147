"""Spliced recordings with known times, to tune the joint decoder on.

    python -m benchmarks.spliced OUT READERS CHAT [--seed N] [--count N]

READERS holds `transcripts` and `media` of real children reading, with correct bullets. CHAT holds conversations, whose
text is spoken by Piper's voices. The true times are where the speech of each utterance was placed.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage, signal

from benchmarks.voices import RATE, say, trim
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.storage.sources import find_sources
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.chat_lines import speech_of

ADULTS = [("ljspeech", 1.0), ("john", 1.0), ("ljspeech", 1.12), ("john", 1.75), ("ljspeech", 0.9)]
FAULTS = ["none", "tiled", "drift", "patchy", "none", "good"]
BABBLE = ["bah dee", "guh wah mo", "nuh", "eh da boo guh", "wee tuh"]


@dataclass
class Turn:
    speaker: str | None  # None: not transcribed
    text: str
    audio: np.ndarray | None  # None: never spoken
    gap_s: float
    real: bool = False


def readers(folder: Path) -> list[tuple[str, list[tuple[str, np.ndarray]]]]:
    """Each child's age and sentences, youngest first."""
    root, children = MediaRoot(folder / "media"), {}
    for source in find_sources(folder / "transcripts", [".cha"]):
        transcript = read_chat(source)
        with Recording(root.find(transcript.place)) as recording:
            lines = [(line.text, trim(recording.read(line.bullet))) for line in transcript.utterances]
        children.setdefault(source.folders[-1], (transcript.speakers["CHI"].age, []))[1].extend(lines)
    return sorted(children.values(), key=lambda child: age_in_months(child[0]))


def speech_in(audio: np.ndarray) -> tuple[int, int]:
    """The samples from the first sustained sound to the last, leaving out clicks and breath at either end."""
    level = 10 * np.log10(np.square(audio[: len(audio) // 160 * 160]).reshape(-1, 160).mean(axis=1) + 1e-12)
    level = ndimage.median_filter(level, 9)
    loud = level > level.max() - 22
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(loud)[0]) if level[run].max() > level.max() - 15]
    return 160 * runs[0].start, 160 * runs[-1].stop


def spoken(text: str, voice: tuple[str, float], random: np.random.Generator) -> np.ndarray | None:
    words = [random.choice(BABBLE) if word == "xxx" else word for word in speech_of(text).words]
    if not words:
        return None
    return say(
        " ".join(words) + ("?" if "?" in text else "."),
        voice[0],
        voice[1] * random.uniform(0.96, 1.04),
        random.uniform(0.9, 1.25),
    )


def with_pause(audio: np.ndarray, random: np.random.Generator) -> np.ndarray:
    level = np.convolve(np.abs(audio), np.ones(800), "same")
    at = len(audio) // 3 + int(np.argmin(level[len(audio) // 3 : 2 * len(audio) // 3]))
    return np.concatenate([audio[:at], np.zeros(int(random.uniform(0.4, 1.8) * RATE)), audio[at:]])


def dialogue(conversations: list, random: np.random.Generator) -> tuple[str, list[Turn]]:
    while True:
        lines = conversations[random.integers(len(conversations))]
        first = random.integers(len(lines) - 70)
        lines = lines[first : first + 70]
        if sum(line.speaker == "CHI" and bool(set(speech_of(line.text).words) - {"xxx"}) for line in lines) >= 22:
            break
    adults = [ADULTS[n] for n in random.permutation(len(ADULTS))]
    voices = {
        "CHI": ("ljspeech", random.uniform(1.25, 1.5)) if random.random() < 0.7 else ("john", random.uniform(1.5, 1.7))
    }
    turns = []
    for line in lines:
        voice = voices.setdefault(line.speaker, adults[(len(voices) - 1) % 4])
        overlaps = "[<]" in line.text or line.text.startswith("+<") or random.random() < 0.04
        overlaps = overlaps and turns and turns[-1].speaker != line.speaker
        gap = -random.uniform(0.1, 0.5) if overlaps else min(8, random.lognormal(-0.5, 1.0))
        turns.append(Turn(line.speaker, line.text, spoken(line.text, voice, random), gap))
        if random.random() < 0.04:
            other = conversations[random.integers(len(conversations))]
            turns.append(
                Turn(
                    None, "", spoken(other[random.integers(len(other))].text, adults[4], random), random.uniform(0.3, 2)
                )
            )
    return "3;00.", turns


def voices(children: list, random: np.random.Generator) -> tuple[str, list[Turn]]:
    chosen = [
        children[random.integers(len(children))],
        *(children[n] for n in random.choice(len(children), 3, replace=False)),
    ]
    left = {
        code: list(child[1])
        for code, child in zip(("CHI", "SIS", "BRO", None), chosen, strict=True)
        if code == "CHI" or child is not chosen[0]
    }
    left["MOT"] = [
        (text, spoken(text, ADULTS[0], random)) for text, _ in children[random.integers(len(children))][1][:8]
    ]
    turns = []
    while left["CHI"]:
        code = ["CHI", "SIS", "BRO", "MOT", None][random.choice(5, p=[0.46, 0.18, 0.14, 0.16, 0.06])]
        if left.get(code):
            turns.append(Turn(code, *left[code].pop(), min(8, random.lognormal(-0.6, 1.0)), code != "MOT"))
    return chosen[0][0], turns


def elicited(children: list, random: np.random.Generator, order: str) -> tuple[str, list[Turn]]:
    age, lines = children[int(len(children) * random.random() ** 2)]  # mostly the young, who are heard worst
    adult, turns = ADULTS[random.choice([0, 0, 1, 2, 4])], []
    for text, audio in lines:
        child = Turn(
            "CHI", text, with_pause(audio, random) if random.random() < 0.35 else audio, random.uniform(0.2, 1.5), True
        )
        echo = [Turn(None, "", spoken(text, adult, random), random.uniform(0.25, 1.5))] * (random.random() < 0.9)
        turns += [*echo, child] if order == "before" else [child, *echo]
    return age, turns


def in_a_room(audio: np.ndarray, chatter: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if decay_s := random.choice([0, 0.25, 0.45, 0.8]):
        time = np.arange(int(decay_s * RATE)) / RATE
        tail = (
            signal.lfilter([1], [1, -0.5], random.normal(size=len(time))) * 10 ** (-3 * time / decay_s) * (time > 0.004)
        )
        tail *= 10 ** (-random.uniform(-1, 9) / 20) / np.linalg.norm(tail)
        audio = (audio + signal.fftconvolve(audio, tail)[: len(audio)]) / np.sqrt(1 + tail @ tail)
    noise = signal.lfilter([1], [1, -random.uniform(0.3, 0.98)], random.normal(size=len(audio)))
    noise *= (
        np.interp(np.arange(len(audio)), np.linspace(0, len(audio), 20), random.uniform(0.6, 1.4, 20)) / noise.std()
    )
    audio = audio + noise * 0.05 * 10 ** (-random.uniform(8, 30) / 20)
    for at in random.integers(0, len(audio) - 5 * RATE, len(audio) // (12 * RATE)):
        length, kind = int(random.uniform(0.1, 2.5) * RATE), random.random()
        if kind < 0.25:  # rain or a machine
            band = signal.butter(1, np.sort(random.uniform(60, 5000, 2)), "band", fs=RATE)
            sound = signal.lfilter(*band, random.normal(size=5 * RATE))
            sound *= np.interp(np.arange(5 * RATE), np.linspace(0, 5 * RATE, 6), random.uniform(0.4, 1, 6))
        elif kind < 0.55:  # a knock or a rustle
            sound = signal.lfilter([1], [1, -random.uniform(-0.5, 0.95)], random.normal(size=length))
            sound *= np.exp(-np.arange(length) / (length * random.uniform(0.1, 1)))
        elif kind < 0.7:  # a squeak or a cry
            sound = signal.sawtooth(
                2 * np.pi * np.cumsum(np.linspace(*random.uniform(300, 900, 2), length)) / RATE
            ) * np.hanning(length)
        else:
            sound = chatter[(start := random.integers(len(chatter) - 2 * length)) : start + 2 * length]
        audio[at : at + len(sound)] += sound / sound.std() * 0.05 * 10 ** (-random.uniform(5, 22) / 20)
    return audio / max(1, np.abs(audio).max())


def bullets(spans: list, fault: str, random: np.random.Generator) -> list:
    offset, drift, made, last = random.uniform(-2500, 2500), random.uniform(-0.015, 0.015), [], 0
    for span in spans:
        a, b = span or (last, last + 500)
        if fault == "tiled":
            a, b = last, max(last + 100, b + random.uniform(-100, 500))
        elif fault == "drift":
            a, b = (t * (1 + drift) + offset + random.normal(0, 150) for t in (a, b))
        elif fault == "patchy":
            shift = random.normal(0, 3000) * (random.random() < 0.35)
            a, b = (t + shift + random.normal(0, 200) for t in (a, b))
        else:
            a, b = a - random.uniform(0, 300), b + random.uniform(0, 300)
        absent = fault == "none" or (fault == "patchy" and random.random() < 0.35) or not 0 <= a < b
        made.append(None if absent else (int(a), int(b)))
        last = b
    return made


def write(
    out: Path, name: str, age: str, turns: list[Turn], fault: str, chatter: np.ndarray, random: np.random.Generator
) -> list[list]:
    audio, end, lines, spans, rows = np.zeros(900 * RATE), random.uniform(1, 6), [], [], []
    gains = {turn.speaker: random.uniform(-9 if turn.speaker == "CHI" else -4, 3) for turn in turns}
    for turn in turns:
        span = None
        if turn.audio is not None and (turn.speaker is None or random.random() > 0.025):
            start = int(max(0, end + turn.gap_s) * RATE)
            gain = 0.05 * 10 ** ((gains[turn.speaker] + random.uniform(-4, 4)) / 20) / turn.audio.std()
            audio[start : start + len(turn.audio)] += gain * turn.audio
            first, last = speech_in(turn.audio) if turn.real else (0, len(turn.audio))
            span = ((start + first) // 16, (start + last) // 16)
            end = max(end, (start + len(turn.audio)) / RATE)
        words = len([word for word in speech_of(turn.text).words if word != "xxx"])
        rows.append(
            [name, len(lines) if turn.speaker else -1, turn.speaker or "untranscribed", words, *(span or ("", ""))]
        )
        if turn.speaker:
            lines.append(turn)
            spans.append(span)
    codes = dict.fromkeys(["CHI", *(line.speaker for line in lines)])
    roles = {code: {"CHI": "Target_Child", "SIS": "Sibling", "BRO": "Sibling"}.get(code, "Adult") for code in codes}
    text = f"@UTF8\n@Begin\n@Languages:\teng\n@Participants:\t{', '.join(f'{c} {r}' for c, r in roles.items())}\n"
    text += "".join(f"@ID:\teng|{name.split('/')[2]}|{c}|{age * (c == 'CHI')}||||{r}|||\n" for c, r in roles.items())
    text += f"@Media:\t{name.split('/')[-1]}, audio\n"
    for line, bullet in zip(lines, bullets(spans, fault, random), strict=True):
        text += f"*{line.speaker}:\t{line.text}" + (f" \x15{bullet[0]}_{bullet[1]}\x15\n" if bullet else "\n")
    for kind in ("transcripts", "media"):
        (out / kind / name).parent.mkdir(parents=True, exist_ok=True)
    (out / "transcripts" / f"{name}.cha").write_text(text + "@End\n", encoding="utf-8")
    soundfile.write(out / "media" / f"{name}.mp3", in_a_room(audio[: int((end + 3) * RATE)], chatter, random), RATE)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("out", "readers", "chat"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=10, help="recordings of each kind")
    arguments = parser.parse_args()
    random, children = np.random.default_rng(arguments.seed), readers(arguments.readers)
    conversations = [
        t.utterances for s in find_sources(arguments.chat, [".cha"]) if len((t := read_chat(s)).utterances) > 200
    ]
    chatter = np.concatenate([audio for child in children[-4:] for _, audio in child[1]])
    rows = [["recording_id", "utterance_index", "speaker", "words", "start_ms", "end_ms"]]
    for number in range(arguments.count):
        made = {
            "Dialogue": dialogue(conversations, random),
            "Voices": voices(children, random),
            "Elicited": elicited(children, random, "after" if number % 3 == 2 else "before"),
        }
        for corpus, (age, turns) in made.items():
            fault = FAULTS[(number + len(corpus) // 2) % len(FAULTS)]
            name = f"childes/Eng-NA/{corpus}/S{arguments.seed}K{number:02}/k{number:02}_{fault}"
            rows += write(arguments.out, name, age, turns, fault, chatter, random)
    with (arguments.out / "truth.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)


if __name__ == "__main__":
    main()
