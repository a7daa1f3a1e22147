"""Make the built-in sample in metadata/sample: python -m benchmarks.make_sample (needs piper-tts)."""

import shutil
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.simulator.synthesis import say
from benchmarks.simulator.takes import RATE
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.maker import ClipMaker
from childes_aligned.curation.clips.settings import ClipSettings
from childes_aligned.curation.history.lineage import Lineage
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.metadata.records import Span, Timing
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.statuses import LineStatus
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.storage.sources import find_sources
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.selection import Selection

SAMPLE = Path(__file__).parents[1] / "metadata" / "sample"
ADULTS = {"MOT": ("ljspeech", 0.92), "FAT": ("john", 1.0)}
# (child, age, sex, pitch, the fault in the bullets): the conversation
CONVERSATIONS = {
    ("Ada", "3;02.10", "female", 1.38, "late"): """
        FAT what did you build today ? | CHI I made a big tower . | FAT how tall is it ? |
        CHI &-um it goes up to the table . | CHI and then it falled [: fell] down . | FAT oh dear , shall we build it again ? |
        CHI yeah . | FAT which block goes first ? | CHI <the red> [//] the yellow one goes first . | FAT here you are . |
        CHI thank you Daddy .""",
    ("Ada", "3;08.02", "female", 1.35, "none"): """
        MOT who is hiding under the blanket ? | CHI it's my little rabbit . | MOT is he sleepy ? |
        CHI no he wants some carrots . | MOT we can look in the kitchen . | CHI Mama can I carry the basket ? |
        MOT yes , with both hands . | CHI xxx heavy . | MOT you are very strong . | CHI I know .""",
    ("Ben", "4;06.00", "male", 1.3, "tiled"): """
        FAT tell me about the zoo . | CHI we saw three elephants . | FAT what were they doing ? |
        CHI one was [/] was drinking water with his nose . | FAT that is called a trunk . | CHI I like the monkeys better . |
        FAT why is that ? | CHI (be)cause they jump all the time . | FAT just like you . | CHI can we go again tomorrow ?""",
    ("Cleo", "2;09.15", "female", 1.42, "patchy"): """
        FAT it is time for your bath . | CHI I want my duck . | FAT the duck is in the water already . |
        CHI more bubbles please . | FAT is that enough ? | CHI look at my funny hat . | FAT what a lovely hat . |
        CHI Mama come and see . | FAT she is coming up the stairs . | CHI the water is getting cold .""",
    ("Dev", "5;01.20", "male", 1.27, "late"): """
        FAT what shall we have for dinner ? | CHI I would like noodles and peas . | FAT can you count the plates ? |
        CHI one two three four . | FAT who is the last one for ? | CHI that one is for Grandma . |
        FAT she will be here at six . | CHI can we have ice+cream after ? | FAT if you finish your peas . | CHI okay I promise .""",
}


def faulty(spans: list[Span], fault: str) -> list[Span | None]:
    if fault == "late":
        return [Span(a + 900, b + 900) for a, b in spans]
    if fault == "tiled":
        return [Span(spans[i - 1].end_ms if i else 0, span.end_ms) for i, span in enumerate(spans)]
    return [Span(a - 400, b + 200) if fault == "patchy" and i % 3 else None for i, (a, b) in enumerate(spans)]


def record(child: str, age: str, sex: str, pitch: float, fault: str, talk: str) -> tuple[str, list[Span]]:
    random = np.random.default_rng(list(age.encode()))
    lines = [line.strip().split(" ", 1) for line in talk.split("|")]
    pieces, spans = [np.zeros(RATE)], []
    for speaker, text in lines:
        words = " ".join(speech_of(text).words).replace("xxx", "wubba duh") + text[-1]
        start = sum(map(len, pieces)) // 16
        pieces.append(0.4 * say(words, *ADULTS.get(speaker, ("ljspeech", pitch)), slowness=1.1))
        spans.append(Span(start, sum(map(len, pieces)) // 16))
        pieces.append(np.zeros(16 * int(random.uniform(500, 1400))))
    audio = np.concatenate([*pieces, np.zeros(RATE)])
    stem = "0" + age.replace(";", "").replace(".", "")
    name = f"childes/Eng-NA/Synthetic/{child}/{stem}"
    adult = lines[0][0]
    role = {"MOT": "Mother", "FAT": "Father"}[adult]
    text = (
        f"@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Target_Child, {adult} {role}\n"
        f"@ID:\teng|Synthetic|CHI|{age}|{sex}|TD||Target_Child|||\n@ID:\teng|Synthetic|{adult}|||||{role}|||\n"
        f"@Media:\t{stem}, audio{', unlinked' * (fault == 'none')}\n"
        f"@Comment:\tSynthetic: text-to-speech voices, no real child. The fault in the bullets: {fault}.\n"
    )
    for (speaker, line), bullet in zip(lines, faulty(spans, fault), strict=True):
        text += f"*{speaker}:\t{line}" + (f" \x15{bullet[0]}_{bullet[1]}\x15\n" if bullet else "\n")
    for path in (SAMPLE / "transcripts" / f"{name}.cha", SAMPLE / "media" / f"{name}.mp3"):
        path.parent.mkdir(parents=True, exist_ok=True)
    (SAMPLE / "transcripts" / f"{name}.cha").write_text(text + "@End\n", encoding="utf-8")
    soundfile.write(SAMPLE / "media" / f"{name}.mp3", audio + random.normal(0, 0.001, len(audio)), RATE)
    return name, spans


def main() -> None:
    for folder in ("transcripts", "media", "release"):
        shutil.rmtree(SAMPLE / folder, ignore_errors=True)
    truth = dict(record(*who, talk) for who, talk in CONVERSATIONS.items())
    results = []
    for source in find_sources(SAMPLE / "transcripts", [".cha"]):
        transcript = read_chat(source)
        name = transcript.place.recording_id
        with Recording(SAMPLE / "media" / f"{name}.mp3") as recording:
            decision = Decision([Timing(span, LineStatus.ORIGINAL) for span in truth[name]])
            results.append(
                ClipMaker(("general", "asr"), ClipSettings(), Selection()).result(transcript, decision, recording)
            )
    info = ReleaseInfo("synthetic", asr_checked=False)
    assemble(
        results, [], Lineage([], [r.present for r in results]), Destination.of(SAMPLE / "release", Kind.BULLETS), info
    )
    shutil.rmtree(SAMPLE / "release" / WORK)


if __name__ == "__main__":
    main()
