"""Who says what, and when: families at home, meetings, reading aloud, and sentences repeated after an examiner."""

from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from benchmarks.simulator import speakers
from benchmarks.simulator.speakers import Voice
from benchmarks.simulator.takes import RATE, Group, Kind, Take, trimmed

Bank = dict[Kind, list[Group]]
STRANGER = "STR"  # never in the transcript
OLDEST_CHILD_MONTHS = 125  # older readers sound too much like adults to be examples of either


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    audio: np.ndarray
    start: int  # in samples
    transcribed: bool

    @property
    def end(self) -> int:
        return self.start + len(self.audio)


@dataclass
class Scene:
    """Turns are added in order. No one talks over themself."""

    random: np.random.Generator
    seconds: float
    pause_s: float  # the median between turns
    overlap_rate: float
    age_months: float | None = None
    voices: dict[str, Voice] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)

    @property
    def end(self) -> int:
        return max((turn.end for turn in self.turns), default=0)

    @property
    def is_full(self) -> bool:
        return self.end > self.seconds * RATE

    def add(self, speaker: str, take: Take, transcribed: bool = True) -> None:
        """As the next turn."""
        if self.turns and self.turns[-1].speaker != speaker and self.random.random() < self.overlap_rate:
            gap = -min(int(self.random.exponential(0.5) * RATE), len(self.turns[-1].audio))
        else:
            gap = int(min(12, self.random.lognormal(np.log(self.pause_s), 1.0)) * RATE)
        self._place(speaker, take, self.end + gap, transcribed)

    def interject(self, speaker: str, take: Take, transcribed: bool = True) -> None:
        """During the turn that ends last."""
        host = max(self.turns, key=lambda turn: turn.end)
        self._place(speaker, take, int(self.random.uniform(host.start, host.end)), transcribed)

    def _place(self, speaker: str, take: Take, start: int, transcribed: bool) -> None:
        free = max((turn.end + RATE // 50 for turn in self.turns if turn.speaker == speaker), default=0)
        audio = trimmed(self.voices[speaker].applied(take.audio, self.random), 36)
        self.turns.append(Turn(speaker, take.text, audio, max(start, free), transcribed))


def pick(items, random: np.random.Generator):
    return items[random.integers(len(items))]


def _of_source(bank: Bank, kind: Kind, source: str, random: np.random.Generator) -> Take:
    return pick(next(group for group in bank[kind] if group.name == source).takes, random)


def _from_anywhere(takes: list[Take], scene: Scene) -> list[Take]:
    """A short scene does not always start with the first take."""
    first = scene.random.integers(max(1, len(takes) - int(scene.seconds / 2.5)))
    return takes[first:]


def _stranger(bank: Bank, scene: Scene) -> list[Take]:
    scene.voices[STRANGER] = speakers.real_adult(scene.random)
    if scene.random.random() < 0.5:
        return _one_adult(bank, scene.random)
    takes = pick(bank[Kind.FAMILY], scene.random).takes
    other = pick(takes, scene.random).speaker
    return [take for take in takes if take.speaker == other]


def _one_adult(bank: Bank, random: np.random.Generator, transcribed: bool = False) -> list[Take]:
    groups = [group for group in bank[Kind.ADULT] if not transcribed or "xxx" not in group.takes[0].text]
    takes = pick(groups, random).takes
    source = pick(takes, random).source
    return [take for take in takes if take.source == source]


def family(bank: Bank, random: np.random.Generator, seconds: float, number: int) -> Scene:
    group = bank[Kind.FAMILY][number % len(bank[Kind.FAMILY])]
    scene = Scene(random, seconds, random.uniform(0.3, 1.6), random.choice([0.03, 0.1, 0.25]), group.age_months)
    sources = {take.speaker: take.source for take in group.takes}
    for code, source in sources.items():
        is_child = code in ("CHI", "SIS", "BRO")
        scene.voices[code] = (speakers.synthetic_child if is_child else speakers.synthetic_adult)(source, random)
    stranger = _stranger(bank, scene)
    babble_rate = random.choice([0, 0.06, 0.15, 0.3])
    stranger_rate = random.choice([0, 0.03, 0.1])
    for take in _from_anywhere(group.takes, scene):
        if scene.turns and scene.turns[-1].speaker != take.speaker and random.random() < scene.overlap_rate / 3:
            scene.interject(take.speaker, take)
        else:
            scene.add(take.speaker, take)
        if random.random() < babble_rate:
            scene.add("CHI", _of_source(bank, Kind.BABBLE, sources["CHI"], random), transcribed=False)
        if random.random() < stranger_rate:
            scene.add(STRANGER, pick(stranger, random), transcribed=False)
        if scene.is_full:
            break
    return scene


def meeting(bank: Bank, random: np.random.Generator, seconds: float, number: int) -> Scene:
    """Long turns, with listeners who say `yeah` during them, cut in and mutter. In a lull, little else is said."""
    group = bank[Kind.MEETING][number % len(bank[Kind.MEETING])]
    is_lull = random.random() < 0.25
    pause_s = random.uniform(1, 3) if is_lull else random.uniform(0.1, 0.7)
    scene = Scene(random, seconds, pause_s, random.uniform(0.15, 0.6))
    sources = {take.speaker: take.source for take in group.takes}
    scene.voices = {code: speakers.synthetic_adult(source, random) for code, source in sources.items()}
    stranger = _stranger(bank, scene)
    backchannels_per_s = random.uniform(0.05, 0.3)
    cutting_in = random.choice([0.05, 0.15, 0.4])
    muttering = random.choice([0.05, 0.2, 0.45])
    for take in _from_anywhere(group.takes, scene):
        if is_lull and random.random() < 0.6:
            scene.add(take.speaker, _of_source(bank, Kind.BACKCHANNELS, take.source, random))
        elif scene.turns and scene.turns[-1].speaker != take.speaker and random.random() < cutting_in:
            scene.interject(take.speaker, take)
        else:
            scene.add(take.speaker, take)
        for _ in range(random.poisson(backchannels_per_s * (1 + len(scene.turns[-1].audio) / RATE))):
            listener = pick(list(sources), random)
            say = scene.interject if listener != take.speaker and random.random() < 0.65 else scene.add
            say(listener, _of_source(bank, Kind.BACKCHANNELS, sources[listener], random), random.random() < 0.88)
        if random.random() < muttering:
            mutterer = pick(list(sources), random)
            say = scene.interject if mutterer != take.speaker and random.random() < 0.4 else scene.add
            say(mutterer, _of_source(bank, Kind.BABBLE, sources[mutterer], random), False)
        if random.random() < muttering / 6:
            scene.add(STRANGER, pick(stranger, random), False)
        if scene.is_full:
            break
    return scene


def _children(bank: Bank) -> list[Group]:
    return [group for group in bank[Kind.CHILD] if group.age_months <= OLDEST_CHILD_MONTHS]


def _take_turns(scene: Scene, takes: dict[str, list[Take]], shares: list[float]) -> Scene:
    """Until the scene is full, or the first speaker has nothing more to say."""
    left = {code: [own[n] for n in scene.random.permutation(len(own))] for code, own in takes.items()}
    codes = list(left)
    while left[codes[0]] and not scene.is_full:
        code = codes[scene.random.choice(len(codes), p=np.array(shares) / sum(shares))]
        if not left[code]:
            continue
        cuts_in = scene.turns and scene.turns[-1].speaker != code and scene.random.random() < scene.overlap_rate / 3
        (scene.interject if cuts_in else scene.add)(code, left[code].pop(), code != STRANGER)
    return scene


def reading(bank: Bank, random: np.random.Generator, seconds: float, number: int) -> Scene:
    """Real voices: a child, another child and two adults."""
    children = _children(bank)
    child, sibling, grown = (children[n] for n in random.choice(len(children), 3, replace=False))
    scene = Scene(random, seconds, random.uniform(0.3, 1.2), random.choice([0, 0.05, 0.15]), child.age_months)
    scene.voices = {
        "CHI": speakers.real_child(random, 0.4),
        "SIS": speakers.real_child(random, 0.1),
        "MOT": speakers.grown_child(random),
        "FAT": speakers.real_adult(random),
    }
    takes = {"CHI": child.takes, "SIS": sibling.takes, "MOT": grown.takes, "FAT": _one_adult(bank, random, True)}
    takes[STRANGER] = _stranger(bank, scene)
    return _take_turns(scene, takes, [5, random.choice([0, 1.5]), 1.5, 2, 0.7])


def gathering(bank: Bank, random: np.random.Generator, seconds: float, number: int, worded: bool = True) -> Scene:
    """Real adults who talk over each other. Unless `worded`, some of their words are not known."""
    scene = Scene(random, seconds, random.uniform(0.15, 1.2), random.uniform(0.05, 0.5))
    takes = {}
    for code in ("PA0", "PA1", "PA2", "PA3")[: random.integers(2, 5)]:
        if random.random() < 0.25:
            scene.voices[code] = speakers.grown_child(random)
            takes[code] = pick(_children(bank), random).takes
        else:
            scene.voices[code] = speakers.real_adult(random)
            takes[code] = _one_adult(bank, random, worded)
    if not worded and random.random() < 0.3:  # so that a child is not known by the microphone of the real children
        scene.voices["PA1"] = Voice(random.uniform(1.3, 1.45), random.uniform(1.9, 2.3), 1.1, True)
    takes = dict(sorted(takes.items(), key=lambda item: -len(item[1])))
    return _take_turns(scene, takes, list(random.uniform(1, 3, len(takes))))


def elicited(bank: Bank, random: np.random.Generator, seconds: float, number: int) -> Scene:
    """An adult who is not transcribed says each of a real child's sentences, before the child or after."""
    prompts = bank[Kind.PROMPTS][number % len(bank[Kind.PROMPTS])]
    child = next(group for group in bank[Kind.CHILD] if group.name == prompts.name)
    scene = Scene(random, seconds, random.uniform(0.5, 1.0), 0.02, child.age_months)
    scene.voices = {
        "CHI": speakers.real_child(random, 0.2),
        STRANGER: speakers.synthetic_adult(prompts.takes[0].source, random),
    }
    adult_first = random.random() < 0.75
    for index in cycle(random.permutation(len(child.takes))):
        take = child.takes[index]
        pair = [(STRANGER, prompts.takes[index]), ("CHI", _hesitant(take, random) if random.random() < 0.4 else take)]
        for code, said in pair if adult_first else pair[::-1]:
            if code == "CHI" or random.random() < 0.92:
                scene.add(code, said, code == "CHI")
        if scene.is_full:
            break
    return scene


def _hesitant(take: Take, random: np.random.Generator) -> Take:
    """With a pause at a quiet point."""
    first = int(len(take.audio) * random.uniform(0.15, 0.55))
    quiet = np.convolve(np.abs(take.audio[first : first + len(take.audio) // 3]), np.ones(320), "valid")
    at = first + 160 + int(np.argmin(quiet))
    pause = np.zeros(int(random.uniform(0.3, 2.0) * RATE), np.float32)
    return Take(take.speaker, take.source, take.text, np.concatenate([take.audio[:at], pause, take.audio[at:]]))
