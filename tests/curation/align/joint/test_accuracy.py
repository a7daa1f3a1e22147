"""The accuracy guard: the default model and settings, on scenes mixed from the sample's own synthetic voices."""

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from scipy import signal

from childes_aligned import curate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.evaluation.boundaries import Truth, score, spans_of
from childes_aligned.curation.recognisers.registry import BUILT_IN
from childes_aligned.metadata.records import Span
from tests.making import chat, encode, put, true_lines

pytest.importorskip("torch")

RATE = 16_000


@pytest.fixture(autouse=True)
def default_model_is_at_hand():
    source = BUILT_IN["parakeet-ctc"].source
    try:
        hf_hub_download(source, "model.safetensors")
    except OSError as error:
        pytest.skip(f"{source} cannot be downloaded: {error}")


def takes(*children):
    for row in true_lines():
        if row["recording_id"].split("/")[-2] in children:
            with Recording(SAMPLE / f"media/{row['recording_id']}.mp3") as recording:
                audio = recording.read(Span(row["start_ms"], row["end_ms"]))
            yield row["speaker"], row["text"], 0.05 * audio / audio.std()


def scene(folder, name, turns, transcribed, telephone=False):
    """Turns at changing distances in a noisy room. Every fourth starts before the last has ended."""
    random = np.random.default_rng(0)
    audio = np.zeros(120 * RATE)
    lines = []
    end = RATE
    for number, (speaker, text, take) in enumerate(turns):
        cuts_in = number % 4 == 3 and speaker != lines[-1][0]
        start = end + int(RATE * (-0.25 if cuts_in else random.uniform(0.2, 1.2)))
        end = start + len(take)
        audio[start:end] += take * 10 ** (random.uniform(-9, 0) / 20)
        lines.append((speaker, text, Span(start // 16, end // 16)))
    echo = 0.02 * random.normal(size=4000) * np.exp(-np.arange(4000) / 600)
    echo[0] = 1
    audio = signal.fftconvolve(audio[: end + RATE], echo)
    audio += signal.lfilter([1], [1, -0.8], random.normal(0, 0.002, len(audio)))
    for at in random.integers(0, end, 5):  # knocks
        audio[at : at + 3000] += random.normal(0, 0.1, 3000) * np.exp(-np.arange(3000) / 500)
    if telephone:
        audio = signal.sosfilt(signal.butter(6, [300, 3400], "band", fs=RATE, output="sos"), audio)
    lines = lines[transcribed]
    lines.insert(4, ("CHI", "purple dinosaur .", None))  # never spoken
    encode(folder / f"media/Toy/{name}/a.wav", audio[None])
    people = "CHI Target_Child, MOT Mother, FAT Father"
    put(folder / f"transcripts/Toy/{name}/a.cha", chat(*(line[:2] for line in lines), people=people))
    return [Truth(f"Toy/{name}/a", n, who, True, span) for n, (who, text, span) in enumerate(lines) if text != "xxx ."]


def test_the_default_aligner_stays_accurate_through_overlap_noise_a_telephone_and_a_partial_transcript(tmp_path):
    truth = scene(tmp_path, "Home", takes("Ada"), slice(None))
    truth += scene(tmp_path, "Partial", takes("Ben", "Cleo", "Dev"), slice(10, 20), telephone=True)
    release = curate(tmp_path / "transcripts", tmp_path / "media", tmp_path / "out", jobs=1)
    figures = score(spans_of(release), truth)
    assert figures.kept_pct >= 90
    assert figures.exact_pct >= 85
    assert figures.wrong_pct == 0
    confidences = [row["confidence"] for row in release.utterances.to_pylist() if row["start_ms"]]
    assert abs(np.mean(confidences) - figures.exact_pct / figures.kept_pct) < 0.1
    clips = release.clips.to_pylist()
    assert sum(clip["config"] == "asr" for clip in clips) >= 0.7 * sum(clip["config"] == "general" for clip in clips)
    assert list(release.info["models"]) == ["parakeet-ctc"]
