"""Transcripts, audio and word streams that the tests make for themselves."""

import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from childes_aligned import Release
from childes_aligned.builder.audio.decoder import open_container
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.recognisers.ctm import ctm_text
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.records import Word
from childes_aligned.metadata.transcripts.chat_lines import speech_of

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
CLI = str(Path(sys.executable).with_name("childes-aligned"))


def chat(*lines, corpus="Toy", age="3;00.", language="eng", people="CHI Target_Child, MOT Mother"):
    """Each line is (speaker, text) or (speaker, text, start_ms, end_ms)."""
    text = f"@UTF8\n@Begin\n@Languages:\t{language}\n@Participants:\t{people}\n"
    for code, role in (person.split() for person in people.split(", ")):
        text += f"@ID:\t{language}|{corpus}|{code}|{age if role == 'Target_Child' else ''}|female|TD||{role}|||\n"
    text += "@Media:\tx, audio\n"
    for speaker, words, *span in lines:
        text += f"*{speaker}:\t{words}" + (f" \x15{span[0]}_{span[1]}\x15\n" if span else "\n")
    return text + "@End\n"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def babble(seconds, rate=16_000, seed=0, channels=1):
    """Syllables of random pitch and loudness over noise, as (channels, frames)."""
    random, time = np.random.default_rng(seed), np.arange(int(seconds * rate)) / rate
    knots = np.arange(0, seconds + 1, 0.12)
    pitch, loudness = (
        np.interp(time, knots, v) for v in (random.uniform(150, 400, len(knots)), random.random(len(knots)) ** 2)
    )
    voice = sum(np.sin(2 * np.pi * n * np.cumsum(pitch) / rate) / n for n in range(1, 7)) * loudness * 0.25
    return (voice * np.linspace(1, 0.7, channels)[:, None] + random.normal(0, 0.004, (channels, len(time)))).astype(
        np.float32
    )


def encode(path, audio, rate=16_000, bit_rate=64_000, options=None, start=0, gap=None, vbr=False):
    """`start` and `gap` (at, length) are in samples, and move the timestamps."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".wav", ".flac"):
        soundfile.write(path, audio.T, rate)
        return path
    layout = "mono" if len(audio) == 1 else "stereo"
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libmp3lame" if path.suffix == ".mp3" else "aac", rate, layout=layout)
        if vbr:
            stream.codec_context.options = {"flags": "+qscale", "global_quality": "590"}
        else:
            stream.bit_rate = bit_rate
        packets = []
        for first in range(0, audio.shape[1], rate):
            frame = av.AudioFrame.from_ndarray(
                np.array(audio[:, first : first + rate], np.float32, order="C"), "fltp", layout
            )
            frame.sample_rate, frame.pts, frame.time_base = rate, first, Fraction(1, rate)
            packets += stream.encode(frame)
        for packet in (*packets, *stream.encode(None)):
            shift = start + (gap[1] if gap and packet.pts >= gap[0] else 0)
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
            container.mux(packet)
    if path.suffix == ".mp3":
        _declare_the_encoders_delay(path)
    return path


def _declare_the_encoders_delay(path):
    """LAME's delay is 576 samples. PyAV 19 writes 47 in the header, which makes every sound in the file late."""
    data = bytearray(path.read_bytes())
    if (header := re.search(rb"Xing|Info", data[:200])) is not None:
        at = header.start() + 141
        data[at : at + 3] = (576 << 12 | int.from_bytes(data[at : at + 3]) & 0xFFF).to_bytes(3)
        path.write_bytes(data)


def full_decode(path):
    """The definition of a recording: all of it decoded, mixed, resampled whole and rounded."""
    if path.suffix in (".wav", ".flac"):
        audio, rate = soundfile.read(path, dtype="float32", always_2d=True)
        runs = [(rate, [audio.mean(axis=1)])]
    else:
        runs, position = [], 0
        with open_container(path) as container:
            for packet in container.demux(audio=0):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:  # the tag between two joined files
                    continue
                for frame in frames:
                    if not runs or runs[-1][0] != packet.stream.codec_context.sample_rate:  # a frame's own lags by one
                        runs.append((packet.stream.codec_context.sample_rate, []))
                    if path.suffix == ".mp4":
                        runs[-1][1].append(np.zeros(max(0, frame.pts - position), np.float32))
                        position = frame.pts + frame.samples
                    runs[-1][1].append(frame.to_ndarray().mean(axis=0))
            if path.suffix == ".mp4":  # what follows the declared end is the encoder's padding
                stream = container.streams.audio[0]
                runs = [(runs[0][0], [np.concatenate(runs[0][1])[: stream.start_time + stream.duration]])]
    whole = np.concatenate(
        [
            soxr.resample(np.concatenate(blocks), rate, 16_000, "VHQ") if rate != 16_000 else np.concatenate(blocks)
            for rate, blocks in runs
        ]
    )
    return np.clip(np.rint(whole * 32768), -32768, 32767).astype(np.int16)


def corpus(folder):
    for number, suffix in enumerate(["mp3", "mp4", "wav", "flac", "mp3", "mp3"]):
        name = f"childes/Eng-NA/Toy/Kid{number}/020304"
        lines = [
            ("MOT" if n % 3 == 1 else "CHI", f"word{number} &-um line{n} .", 700 + 2500 * n + number, 1500 + 2530 * n)
            for n in range(8)
        ]
        put(folder / "transcripts" / f"{name}.cha", chat(*lines, age=f"{2 + number};00."))
        encode(folder / "media" / f"{name}.{suffix}", babble(21, 22_050, number), 22_050)
    return folder


def media_file(folder, number):
    return next((folder / "media").rglob(f"Kid{number}/020304.*"))


def true_lines(sample=SAMPLE):
    return Release(sample / "release").utterances.to_pylist()


def rough_streams(folder, names=("one", "two", "three")):
    """What recognisers with different habits would hear in the sample: each line's words, spread over its true time."""
    for number, model in enumerate(names):
        streams = {}
        for row in true_lines():
            words = [word for word in words_of(row["text"]) if word != "xxx"]
            edges = np.linspace(row["start_ms"], row["end_ms"], len(words) + 1).astype(int) - 60 * number
            streams.setdefault(row["recording_id"], []).extend(map(Word, words, edges, edges[1:]))
        for name, words in streams.items():
            put(folder / model / f"{name}.ctm", ctm_text(name, words))
    return folder


def run(*command, env=None, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), env={**os.environ, **(env or {})}, capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def tree(folder):
    """The content of every file that is not hidden."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        str(path): (folder / path).read_bytes()
        for path in files
        if not any(part.startswith(".") for part in path.parts)
    }


def words_of(line):
    """The words of a CHAT line, as they are compared with a recogniser's."""
    return Spelling().line(speech_of(line))


# The sizes of a transformer that is quick to build with random weights.
TINY = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
