"""Parakeet with a CTC head: the default recogniser, whose emissions the joint aligner reads."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.recognisers.emissions import STEPS_PER_NAT
from childes_aligned.curation.recognisers.models import machine
from childes_aligned.curation.recognisers.models.conformer import HOP_SAMPLES, SUBSAMPLING, Encoder, Shape, Weights
from childes_aligned.curation.recognisers.precision import Precision
from childes_aligned.curation.recognisers.protocol import Guess, Recogniser
from childes_aligned.curation.recognisers.top_tokens import BLANK, KEPT_TOKENS, WORD_START, TopTokens
from childes_aligned.metadata.errors import ModelError
from childes_aligned.metadata.languages import Language
from childes_aligned.metadata.records import SAMPLES_PER_MS


class ParakeetCtc(Recogniser):
    window_ms = 20_000
    token_frame_ms = SUBSAMPLING * HOP_SAMPLES // SAMPLES_PER_MS
    batch_size = 1  # one window already has enough frames to fill a matrix product

    @machine.inference()
    def __init__(self, source: str, language: Language) -> None:
        config = _json(source, "config.json")
        encoder = config["encoder_config"]
        shape = Shape(
            layers=encoder["num_hidden_layers"],
            heads=encoder["num_attention_heads"],
            width=encoder["hidden_size"],
            mel_bands=encoder["num_mel_bins"],
            scale_input=encoder["scale_input"],
            most_frames=self.window_ms // self.token_frame_ms + 1,
        )
        pieces = {number: piece for piece, number in _json(source, "tokenizer.json")["model"]["vocab"].items()}
        self._vocabulary = tuple(_token(pieces.get(number, BLANK)) for number in range(config["vocab_size"]))
        weights = Weights(_file(source, "model.safetensors"), machine.device(), machine.DTYPES[self.precision])
        try:
            self._encoder = Encoder(weights, shape)
            self._head = weights.linear("ctc_head", quantise=False)
        except SafetensorError as error:
            raise ModelError(f"{source} lacks weights that a recogniser needs, or they are damaged: {error}") from error

    @property
    def precision(self) -> Precision:
        return machine.fastest_precision()

    @machine.inference()
    def top_tokens(self, audio: Floats) -> TopTokens:
        """Timed from the start of the audio."""
        logits = self._head(self._encoder(audio)).float()
        best = logits.log_softmax(dim=1).topk(min(KEPT_TOKENS, logits.shape[1]))
        costs = (-STEPS_PER_NAT * best.values).round().clamp(0, 255)
        return TopTokens(
            self._vocabulary,
            self.token_frame_ms,
            np.arange(len(logits), dtype=np.int32) * self.token_frame_ms,
            best.indices.cpu().numpy().astype(np.uint16),
            costs.cpu().numpy().astype(np.uint8),
        )

    def recognise(self, audio: Sequence[Floats], timed: bool) -> list[list[Guess]]:
        return [[Guess(text, a / 1000, b / 1000) for text, a, b in self.top_tokens(piece).words()] for piece in audio]


def _token(piece: str) -> str:
    """Markers such as <unk> say nothing, like the blank."""
    return BLANK if piece.startswith("<") else piece.replace("▁", WORD_START).lower()


def _file(source: str, name: str) -> Path:
    return Path(source, name) if Path(source).is_dir() else Path(hf_hub_download(source, name))


def _json(source: str, name: str) -> Any:
    return json.loads(_file(source, name).read_text(encoding="utf-8"))
