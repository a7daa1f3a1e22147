"""Make the bank of dry utterances and noises.

    python -m benchmarks.simulator.bank BANK --chat CHAT --children READERS --adults WORDS LANGUAGES --debian FOLDER

CHAT holds conversations, whose text Piper's voices speak. READERS and each folder of adults hold `transcripts` and
`media`, with right bullets or a `truth.tsv`. FOLDER holds Debian's tuxpaint-stamps-default and ktuberling-data,
unpacked, for their noises and their speakers of other languages.
"""

import argparse
import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from benchmarks.simulator import pronunciation
from benchmarks.simulator.synthesis import VOICES, phonemes, speak
from benchmarks.simulator.takes import RATE, Group, Kind, Take, save_group, speech_only, trimmed
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.transcripts.chat_lines import speech_of

FAMILY_LINES = 60
MEETING_TURNS = 30
TAKES_PER_STRANGER = 30
VOICE_SHARES = {"ljspeech": 0.5, "john": 0.38, "cori": 0.12}  # cori is five times as slow to run
BACKCHANNELS = {
    "yeah": ["jˈɛə", "jˈæ", "jɛ", "jˈɛːə"],
    "mmhmm": ["mhˈm", "əmhˈʌm", "mmhˈmm"],
    "mm": ["ˈmː", "ˈʌmm"],
    "hmm": ["hˈmm", "hˈʌm"],
    "okay": ["oʊkˈeɪ", "kˈeɪ"],
    "right": ["ɹˈaɪt"],
    "uhhuh": ["ʌhˈʌ"],
    "oh": ["ˈoʊ"],
    "no": ["nˈoʊ"],
    "yes": ["jˈɛs"],
    "so": ["sˈoʊ"],
    "&-um": ["ˈʌm", "ˈʌːm"],
    "&-uh": ["ˈʌː"],
    "well": ["wˈɛl"],
    "i see": ["aɪ sˈiː"],
    "yeah yeah": ["jˈɛ jˈɛə"],
}
_BULLET = re.compile(r"\x15(\d+)_(\d+)\x15")


class Said(NamedTuple):
    speaker: str
    text: str
    bullet_ms: tuple[int, int] | None
    phonetic: str = ""


class Talk(NamedTuple):
    age_months: float | None
    lines: list[Said]


def read_talk(path: Path) -> Talk:
    """The main tiers with their phonetic tiers, which the package's own reader leaves out."""
    text = path.read_text(encoding="utf-8").replace("\n\t", " ")
    lines: list[Said] = []
    for row in text.splitlines():
        code, _, content = row.partition(":\t")
        if code.startswith("*"):
            bullet = _BULLET.search(content)
            bullet_ms = (int(bullet[1]), int(bullet[2])) if bullet else None
            lines.append(Said(code[1:], _BULLET.sub("", content).strip(), bullet_ms))
        elif code in ("%xpho", "%pho") and pronunciation.STRESS in content:
            lines[-1] = lines[-1]._replace(phonetic=content)
    age = re.search(r"\|CHI\|(\d+;[\d.]*)\|", text)
    return Talk(age_in_months(age[1]) if age else None, [line for line in lines if speech_of(line.text).words])


def pronounced(text: str, voice: str, severity: float, random: np.random.Generator) -> list[str]:
    words = []
    for number, known in enumerate(" ".join(speech_of(text).words).split("xxx")):
        if number:
            words += [pronunciation.babble(random) for _ in range(random.choice([1, 1, 2, 3]))]
        words += phonemes(known, voice) if known.strip() else []
    return [pronunciation.simplified(word, severity, random) for word in words] if severity else words


def spoken(words: list[str], text: str, voice: str, slowness: float, pausing: float, random) -> np.ndarray:
    """The words, with a pause between two of them at the rate of `pausing`."""
    breaks = [position for position in range(1, len(words)) if random.random() < pausing]
    pieces = []
    for start, end in zip([0, *breaks], [*breaks, len(words)], strict=True):
        if start:
            pieces.append(np.zeros(int(min(2.5, random.lognormal(-0.9, 0.7)) * RATE), np.float32))
        ending = "," if end < len(words) else next((mark for mark in "?!" if mark in text[-3:]), ".")
        pieces.append(speak(words[start:end], ending, voice, slowness * random.uniform(0.88, 1.15)))
    return np.concatenate(pieces)


def any_voice(random: np.random.Generator) -> str:
    return str(random.choice(list(VOICE_SHARES), p=list(VOICE_SHARES.values())))


def family(name: str, talks: list[Talk], random: np.random.Generator) -> Group:
    """A stretch of a real conversation in which the child says a good deal."""
    while True:
        talk = talks[random.integers(len(talks))]
        first = random.integers(len(talk.lines) - FAMILY_LINES)
        lines = talk.lines[first : first + FAMILY_LINES]
        if sum(line.speaker == "CHI" and set(speech_of(line.text).words) != {"xxx"} for line in lines) >= 16:
            break
    age_months = talk.age_months or 36
    severity = float(np.clip((46 - age_months) / 26, 0, 1) * random.uniform(0.6, 1.1))
    voices = {code: any_voice(random) for code in sorted({line.speaker for line in lines})}
    child_slowness = random.uniform(1.0, 1.5)
    child_pausing = random.choice([0, 0.05, 0.2])
    takes = []
    for line in lines:
        voice = voices[line.speaker]
        is_child = line.speaker == "CHI"
        words = pronunciation.from_tier(line.phonetic, random)
        words = words or pronounced(line.text, voice, severity if is_child else 0, random)
        if words:
            manner = (child_slowness, child_pausing) if is_child else (1.0, 0.02)
            takes.append(Take(line.speaker, voice, line.text, spoken(words, line.text, voice, *manner, random)))
    return Group(Kind.FAMILY, name, takes, age_months)


def disfluent(words: list[str], random: np.random.Generator) -> list[str]:
    result = []
    for word in words:
        chance = random.random()
        if chance < 0.06:
            result.append(random.choice(["&-uh", "&-um"]))
        elif chance < 0.09:
            result.append(word)
        elif chance < 0.105:
            result.append(f"&+{word[:2]}")
        result.append(word)
    if random.random() < 0.2:
        result.append(random.choice(["so", "&-um", "and", "but", "&-uh", "yeah"]))
    return result


def meeting(name: str, talks: list[Talk], random: np.random.Generator) -> Group:
    """Adults' lines, joined into turns of all lengths, spoken quickly and with hesitations."""
    talk = talks[random.integers(len(talks))]
    lines = [line for line in talk.lines if line.speaker != "CHI" or (talk.age_months or 0) > 72]
    position = random.integers(len(lines))
    voices = {f"PA{number}": any_voice(random) for number in range(random.integers(2, 5))}
    speaker = "PA0"
    takes = []
    for _ in range(MEETING_TURNS):
        if random.random() < 0.65:
            speaker = str(random.choice(list(voices)))
        count = random.choice([1, 1, 1, 2, 3, 5])
        joined = [word for n in range(count) for word in speech_of(lines[(position + n) % len(lines)].text).words]
        position += count
        text = " ".join(disfluent(joined[:45], random)) + " ."
        voice = voices[speaker]
        if words := pronounced(text, voice, random.choice([0, 0.1, 0.25]), random):
            takes.append(Take(speaker, voice, text, spoken(words, text, voice, random.uniform(0.7, 1), 0.08, random)))
    return Group(Kind.MEETING, name, takes)


def small_sounds(voice: str, random: np.random.Generator) -> Iterator[Group]:
    takes = [
        Take("", voice, f"{text} .", speak(form.split(), ending, voice, random.uniform(0.8, 1.3)))
        for text, forms in BACKCHANNELS.items()
        for form in forms
        for ending in ".,"
    ]
    yield Group(Kind.BACKCHANNELS, voice, takes)
    takes = []
    for _ in range(50):
        words = [pronunciation.babble(random) for _ in range(random.choice([1, 1, 1, 2, 3]))]
        takes.append(Take("", voice, "xxx .", speak(words, random.choice(list(".!?")), voice, random.uniform(1, 1.8))))
    yield Group(Kind.BABBLE, voice, takes)


def read_audio(path: Path) -> np.ndarray:
    audio, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(audio[:, 0], rate, RATE)


def real_speakers(folder: Path, kind: Kind) -> Iterator[Group]:
    """One group for each folder of transcripts."""
    true_ms = {}
    if (folder / "truth.tsv").exists():
        with (folder / "truth.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                true_ms[row["recording_id"], int(row["utterance_index"])] = (int(row["start_ms"]), int(row["end_ms"]))
    for speaker in sorted({path.parent for path in (folder / "transcripts").rglob("*.cha")}):
        takes = []
        for path in sorted(speaker.glob("*.cha")):
            name = path.relative_to(folder / "transcripts").with_suffix("")
            audio = read_audio(next((folder / "media" / name.parent).glob(f"{name.name}.*")))
            talk = read_talk(path)
            for index, line in enumerate(talk.lines):
                start, end = true_ms.get((name.as_posix(), index)) or line.bullet_ms
                speech = speech_only(audio[start * RATE // 1000 : end * RATE // 1000])
                # A set of several languages has a new reader for each sentence.
                source = speaker.name if "Eng" in name.as_posix() else f"{speaker.name}-{index}"
                takes.append(Take("", source, line.text, speech))
        yield Group(kind, speaker.name, takes, talk.age_months)


def debian_sounds(folder: Path, random: np.random.Generator) -> Iterator[Group]:
    stamps = folder / "usr/share/tuxpaint/stamps"
    noises = [
        path for path in sorted(stamps.rglob("*.ogg")) if "_desc" not in path.name and "symbols" not in path.parts
    ]
    yield Group(Kind.NOISES, "stamps", [Take("", p.stem, "", trimmed(read_audio(p))[: 6 * RATE]) for p in noises])
    speakers = {
        f"stamps-{code}": stamps.rglob(f"*_desc_{code}.ogg")
        for code in ["be", "bg", "ca", "da", "el", "es", "fr", "lt", "nl", "ro", "ru"]
    }
    for language in (folder / "usr/share/ktuberling/sounds").iterdir():
        if language.is_dir() and "@" not in language.name:
            speakers[f"ktuberling-{language.name}"] = language.iterdir()
    for name, found in sorted(speakers.items()):
        paths = random.permutation(sorted(found))[: TAKES_PER_STRANGER * (2 if "stamps" in name else 1)]
        yield Group(Kind.ADULT, name, [Take("", name, "xxx .", speech_only(read_audio(path))) for path in paths])


def prompts(child: Group, random: np.random.Generator) -> Group:
    voice = any_voice(random)
    takes = [
        Take("", voice, take.text, speak(pronounced(take.text, voice, 0, random), ".", voice)) for take in child.takes
    ]
    return Group(Kind.PROMPTS, child.name, takes)


def groups(arguments: argparse.Namespace) -> Iterator[Group]:
    random = np.random.default_rng(arguments.seed)
    children = list(real_speakers(arguments.children, Kind.CHILD))
    yield from children
    for folder in arguments.adults:
        yield from real_speakers(folder, Kind.ADULT)
    yield from debian_sounds(arguments.debian, random)
    for voice in VOICES:
        yield from small_sounds(voice, random)
    for child in sorted(children, key=lambda child: child.age_months)[:12]:
        yield prompts(child, random)
    talks = [talk for path in sorted(arguments.chat.rglob("*.cha")) if len((talk := read_talk(path)).lines) > 200]
    phonetic = [talk for talk in talks if sum(bool(line.phonetic) for line in talk.lines) > 100]
    young = [talk for talk in talks if (talk.age_months or 99) < 34]
    older = [talk for talk in talks if (talk.age_months or 0) >= 42]
    for number in range(arguments.families):
        yield family(f"{number:03}", (phonetic, young, talks)[number % 3], random)
        if number % 4 == 0:
            yield meeting(f"{number:03}", older, random)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bank", type=Path)
    for name in ("--chat", "--children", "--debian"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--adults", type=Path, nargs="+", required=True)
    parser.add_argument("--families", type=int, default=42)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.bank.mkdir(parents=True, exist_ok=True)
    for group in groups(arguments):
        save_group(arguments.bank, group)
        print(group.kind, group.name, f"{sum(len(take.audio) for take in group.takes) / RATE:.0f} s", flush=True)


if __name__ == "__main__":
    main()
