"""Parakeet with a CTC head: the default recogniser, whose emissions the joint aligner reads."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from ...builder.audio.decoder import Floats
from ...metadata.records import SAMPLES_PER_MS
from . import machine
from .conformer import HOP_SAMPLES, SUBSAMPLING, Encoder, Shape, Weights
from .emissions import BLANK, KEPT_TOKENS, STEPS_PER_NAT, WORD_START, Emissions
from .protocol import Guess


class ParakeetCtc:
    window_ms = 20_000
    frame_ms = SUBSAMPLING * HOP_SAMPLES // SAMPLES_PER_MS
    batch_size = 1  # one window already has enough frames to fill a matrix product

    @machine.inference()
    def __init__(self, source: str) -> None:
        config = _json(source, "config.json")
        encoder = config["encoder_config"]
        shape = Shape(
            layers=encoder["num_hidden_layers"],
            heads=encoder["num_attention_heads"],
            width=encoder["hidden_size"],
            mel_bands=encoder["num_mel_bins"],
            scale_input=encoder["scale_input"],
            most_frames=self.window_ms // self.frame_ms + 1,
        )
        pieces = {number: piece for piece, number in _json(source, "tokenizer.json")["model"]["vocab"].items()}
        self._vocabulary = tuple(_token(pieces.get(number, BLANK)) for number in range(config["vocab_size"]))
        weights = Weights(_file(source, "model.safetensors"), machine.device(), torch.int8)
        self._encoder = Encoder(weights, shape)
        self._head = weights.linear("ctc_head", quantise=False)

    @machine.inference()
    def emissions(self, audio: Floats) -> Emissions:
        """Timed from the start of the audio."""
        logits = self._head(self._encoder(audio)).float()
        best = logits.log_softmax(dim=1).topk(min(KEPT_TOKENS, logits.shape[1]))
        costs = (-STEPS_PER_NAT * best.values).round().clamp(0, 255)
        return Emissions(
            self._vocabulary,
            self.frame_ms,
            np.arange(len(logits), dtype=np.int32) * self.frame_ms,
            best.indices.cpu().numpy().astype(np.uint16),
            costs.cpu().numpy().astype(np.uint8),
        )

    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        return [[Guess(text, a / 1000, b / 1000) for text, a, b in self.emissions(piece).words()] for piece in audio]


def _token(piece: str) -> str:
    """Markers such as <unk> say nothing, like the blank."""
    return BLANK if piece.startswith("<") else piece.replace("▁", WORD_START).lower()


def _file(source: str, name: str) -> Path:
    return Path(source, name) if Path(source).is_dir() else Path(hf_hub_download(source, name))


def _json(source: str, name: str) -> Any:
    return json.loads(_file(source, name).read_text(encoding="utf-8"))


load = ParakeetCtc
