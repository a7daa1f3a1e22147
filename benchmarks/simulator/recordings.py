"""Write simulated recordings in TalkBank's layout, with their true times.

python -m benchmarks.simulator.recordings BANK OUT [--count N] [--seed N]
"""

import argparse
import csv
import warnings
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.simulator import rooms, scenes
from benchmarks.simulator.takes import RATE, load_bank
from benchmarks.simulator.transcripts import TrueLine
from childes_aligned.metadata.records import SAMPLES_PER_MS, Span
from childes_aligned.metadata.transcripts.chat_lines import speech_of

# The corpus, what makes its scenes, and their longest length in seconds.
KINDS = [
    ("Family", scenes.family, 240),
    ("Meeting", scenes.meeting, 45),
    ("Reading", scenes.reading, 70),
    ("Meeting", scenes.meeting, 45),
    ("Family", scenes.family, 240),
    ("Meeting", scenes.meeting, 45),
    ("Gathering", scenes.gathering, 35),
    ("Family", scenes.family, 240),
    ("Meeting", scenes.meeting, 45),
    ("Elicited", scenes.elicited, 70),
]
ROLES = {"CHI": "Target_Child", "SIS": "Sibling", "BRO": "Sibling"}


def true_lines(scene: scenes.Scene) -> list[TrueLine]:
    turns = sorted((turn for turn in scene.turns if turn.transcribed), key=lambda turn: turn.start)
    return [TrueLine(t.speaker, t.text, Span(t.start // SAMPLES_PER_MS, t.end // SAMPLES_PER_MS)) for t in turns]


def chat(name: str, age_months: float | None, lines: list[TrueLine]) -> str:
    roles = {line.speaker: ROLES.get(line.speaker, "Adult") for line in lines}
    age = f"{int(age_months // 12)};{int(age_months % 12):02}." if age_months else ""
    rows = ["@UTF8", "@Begin", "@Languages:\teng"]
    rows.append("@Participants:\t" + ", ".join(f"{code} {role}" for code, role in roles.items()))
    for code, role in roles.items():
        rows.append(f"@ID:\teng|{name.split('/')[2]}|{code}|{age if code == 'CHI' else ''}||||{role}|||")
    rows.append(f"@Media:\t{name.split('/')[-1]}, audio")
    for line in lines:
        bullet = f" \x15{line.bullet.start_ms}_{line.bullet.end_ms}\x15" if line.bullet else ""
        rows.append(f"*{line.speaker}:\t{line.text}{bullet}")
    return "\n".join([*rows, "@End\n"])


def write(out: Path, name: str, age_months: float | None, lines: list[TrueLine], audio: np.ndarray) -> None:
    for kind in ("transcripts", "media"):
        (out / kind / name).parent.mkdir(parents=True, exist_ok=True)
    (out / "transcripts" / f"{name}.cha").write_text(chat(name, age_months, lines), encoding="utf-8")
    soundfile.write(out / "media" / f"{name}.mp3", audio, RATE)
    is_new = not (out / "truth.tsv").exists()
    with (out / "truth.tsv").open("a", newline="", encoding="utf-8") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        if is_new:
            table.writerow(["recording_id", "utterance_index", "speaker", "words", "start_ms", "end_ms"])
        for index, line in enumerate(lines):
            words = sum(word != "xxx" for word in speech_of(line.text).words)
            table.writerow([name, index, line.speaker, words, *(line.span or ("", ""))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bank", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--elicited", type=int, default=12, help="further recordings of that kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # Praat remarks on each take that it finds no pitch in
    bank = load_bank(arguments.bank)
    (arguments.out / "truth.tsv").unlink(missing_ok=True)
    made = dict.fromkeys((corpus for corpus, _, _ in KINDS), 0)
    for number in range(arguments.count + arguments.elicited):
        random = np.random.default_rng([2, arguments.seed, number])
        corpus, make, seconds = KINDS[number % len(KINDS)] if number < arguments.count else KINDS[-1]
        scene = make(bank, random, seconds, made[corpus])
        made[corpus] += 1
        name = f"childes/Eng-NA/{corpus}/S{number:03}/s{number:03}"
        write(arguments.out, name, scene.age_months, true_lines(scene), rooms.mixed(scene, bank, random).audio)


if __name__ == "__main__":
    main()
