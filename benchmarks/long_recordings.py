"""How the two methods grow with length: python -m benchmarks.long_recordings TRANSCRIPT.cha WORK

BEACON's stages 2 and 3 run on four streams simulated from the transcript. The joint decoder runs on the sample, repeated.
"""

import random
import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.common import CLI, measure
from childes_aligned import BeaconSettings, Release
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.beacon.voting import placements_by_model, vote_all
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from tests.making import chat, put, true_lines


def misheard(words: list[Word], seed: int) -> list[Word]:
    """A tenth of the words are dropped, and a fifth replaced."""
    draw = random.Random(seed)
    return [
        w._replace(text=draw.choice(words).text) if draw.random() < 0.2 else w for w in words if draw.random() > 0.1
    ]


def main(path: Path, work: Path) -> None:
    whole = read_chat(Source.of(path))
    for count in (100, 1000, 10_000, 40_000):  # the first only loads the compiled code
        transcript = replace(whole, utterances=tuple(islice(cycle(whole.utterances), count)))
        said = [word for line in transcript.utterances for word in Spelling().line(line.speech) if word != "xxx"]
        streams = {
            str(seed): misheard([Word(w, 400 * n, 400 * n + 300) for n, w in enumerate(said)], seed)
            for seed in range(4)
        }
        start = time.process_time()
        placements = placements_by_model(transcript, Spelling(), streams, BeaconSettings())
        timed = sum(timing.span is not None for timing in vote_all(transcript, placements, BeaconSettings()))
        print(f"BEACON, {count:6} lines: {time.process_time() - start:5.2f} s CPU, {timed} timed", flush=True)
    rows = true_lines()
    audio = {
        n: np.concatenate(list(Recording(SAMPLE / f"media/{n}.mp3").blocks()))
        for n in {r["recording_id"] for r in rows}
    }
    for hours in (1, 10):
        folder, lines, words, draw = work / f"joint-{hours}", [], [], random.Random(0)
        with soundfile.SoundFile(put(folder / "media/Toy/Kid/a.wav", b""), "w", 16_000, 1) as file:
            while (at := file.frames // 16) < hours * 3_600_000:
                row = draw.choice(rows)
                file.write(audio[row["recording_id"]][16 * row["start_ms"] : 16 * (row["end_ms"] + 450)])
                said = Spelling().line(speech_of(row["text"]))
                edges = np.linspace(at, at + row["end_ms"] - row["start_ms"], len(said) + 1).astype(int).tolist()
                words += map(Word, said, edges, edges[1:])
                lines.append((row["speaker"], row["text"]))
        put(folder / "transcripts/Toy/Kid/a.cha", chat(*lines, people="CHI Target_Child, MOT Mother, FAT Father"))
        for seed in range(2):
            put(folder / f"streams/m{seed}/Toy/Kid/a.ctm", ctm_text("a", misheard(words, seed)))
        inputs = (folder / "transcripts", "--media-root", folder / "media", "--streams", folder / "streams")
        cost = measure(CLI, "curate", *inputs, "--config", "general", "--out", folder / "out")
        missed = Release(folder / "out").utterances["start_ms"].null_count
        print(f"joint, {hours} h, {len(lines)} lines, {missed} unresolved: {cost}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
