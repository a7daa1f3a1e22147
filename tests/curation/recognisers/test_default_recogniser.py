"""The frame network, the windows of speech, and our own Parakeet encoder against that of transformers."""

import json

import numpy as np
import pytest

from childes_aligned import ChildesAlignedError, transcribe
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.curation.recognisers.acoustics import frames
from childes_aligned.curation.recognisers.speech_windows import speech_windows
from childes_aligned.curation.recognisers.store import provenance, stored_tokens
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE
from childes_aligned.metadata.records import Span
from tests.making import put, true_lines

BEN = "childes/Eng-NA/Synthetic/Ben"


def measured(audio):
    return frames.measure(lambda span: audio[16 * span.start_ms : 16 * span.end_ms], len(audio) // 16)


def test_the_frame_network_finds_the_speech_and_tells_the_child_from_the_adult(audio):
    found = measured(audio)
    childlike = {True: [], False: []}
    spoken = np.zeros(len(found.speech), bool)
    for row in (row for row in true_lines() if BEN in row["recording_id"]):
        own = slice(row["start_ms"] // 20, row["end_ms"] // 20)
        spoken[own] = True
        childlike[row["speaker"] == "CHI"].append(found.child[own].mean())
    assert min(childlike[True]) > max(childlike[False])
    assert np.mean((found.speech > 0.5) == spoken) > 0.93


def test_frames_depend_on_neither_the_gain_nor_the_size_of_a_block(audio, monkeypatch):
    whole = measured(audio)
    monkeypatch.setattr(frames, "_BLOCK_FRAMES", 333)
    for changed in (measured(audio), measured(audio / 30)):
        assert np.abs(changed.speech - whole.speech).max() < 0.01
        assert np.abs(changed.voice - whole.voice).max() < 0.01


def test_digital_silence_has_no_speech():
    found = measured(np.zeros(48_000, np.float32))
    assert np.isfinite(found.voice).all()
    assert speech_windows(found.speech, 20_000, 80) == []


@pytest.mark.parametrize("seed", range(10))
def test_windows_hold_all_the_speech_once_and_are_the_same_after_a_lead_in(seed):
    random = np.random.default_rng(seed)
    runs = [np.full(int(random.exponential(200)) + 30, n % 2) for n in range(41)]
    speech = (np.concatenate(runs) * random.uniform(0.6, 1, sum(map(len, runs)))).astype(np.float32)
    windows = speech_windows(speech, 20_000, 80)
    covered = np.zeros(len(speech), int)
    for window in windows:
        assert sum(span.duration_ms for span in window) <= 20_000
        for start, end in window:
            assert (end - start) % 80 == 0
            covered[start // 20 : end // 20] += 1
    assert (covered[speech > 0] == 1).all()
    assert covered.max() == 1
    assert covered[speech == 0].mean() < 0.2
    later = speech_windows(np.pad(speech, (77, 0)), 20_000, 80)
    assert later == [[Span(start + 1540, end + 1540) for start, end in window] for window in windows]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    encoder = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.ParakeetCTCConfig(
        vocab_size=9, pad_token_id=8, encoder_config={**encoder, "subsampling_conv_channels": 8}
    )
    model = transformers.ParakeetForCTC(config).eval()
    for name, tensor in model.state_dict().items():
        if "norm" in name and name.endswith(("weight", "var")):
            tensor.uniform_(0.7, 1.3)
        elif tensor.is_floating_point():
            tensor.normal_(0, 1.4 * tensor[0].numel() ** -0.5 if tensor.ndim > 1 else 0.05)
    folder = tmp_path_factory.mktemp("tiny")
    model.save_pretrained(folder)
    pieces = ["<unk>", "▁a", "▁the", "s", "▁", "o", "▁no", "ing"]
    put(folder / "tokenizer.json", json.dumps({"model": {"vocab": {piece: n for n, piece in enumerate(pieces)}}}))
    return folder, model


@pytest.mark.parametrize(("precision", "most_nats"), [("float32", 0.04), ("bfloat16", 0.15), ("", 0.15)])
def test_our_encoder_gives_what_that_of_transformers_does(tiny, audio, monkeypatch, precision, most_nats):
    import torch
    from transformers import ParakeetFeatureExtractor

    from childes_aligned.curation.recognisers.models.parakeet_ctc import ParakeetCtc

    folder, model = tiny
    monkeypatch.setenv("CHILDES_ALIGNED_PRECISION", precision)
    piece = 0.5 * audio[:64_000] / np.abs(audio[:64_000]).max()
    ours = ParakeetCtc(str(folder), DEFAULT_LANGUAGE).top_tokens(piece)
    with torch.no_grad():
        logits = model(**ParakeetFeatureExtractor()(piece, sampling_rate=16_000, return_tensors="pt")).logits[0]
    theirs = np.take_along_axis(-logits.log_softmax(1).numpy()[:50], ours.tokens.astype(int), axis=1)
    assert theirs.std(axis=0).mean() > most_nats
    assert np.abs(ours.costs / 8 - theirs).mean() < most_nats


def test_a_stream_records_its_precision_and_is_made_again_for_another(tiny, tmp_path, monkeypatch):
    def stream(precision):
        monkeypatch.setenv("CHILDES_ALIGNED_PRECISION", precision)
        (path,) = transcribe(SAMPLE / "transcripts" / BEN, SAMPLE / "media", str(tiny[0]), tmp_path, jobs=1).streams
        return path

    assert provenance(stream("bfloat16")).precision == "bfloat16"
    assert provenance(stream("")).precision == "bfloat16"
    path = stream("float32")
    assert provenance(path).precision == "float32"
    assert stored_tokens(path).vocabulary[:3] == ("", " a", " the")
    put(path.with_suffix(".tokens.npz"), "damaged")
    with pytest.raises(ChildesAlignedError, match="Delete it"):
        stored_tokens(path)
