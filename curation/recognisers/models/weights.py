"""Loading a transformers model for fast inference on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, AutoModelForSpeechSeq2Seq
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.utils import logging

from childes_aligned.curation.recognisers.models.internals import set_decoder_attention
from childes_aligned.curation.recognisers.models.machine import device, precision
from childes_aligned.metadata.errors import ModelError


def stepwise_attention(module: Any, query: Any, key: Any, value: Any, mask: Any, **options: Any) -> Any:
    """For one new token on a CPU, two plain products are five times as fast as the fused kernel."""
    if query.shape[2] > 1 or query.shape[1] != key.shape[1] or query.device.type != "cpu":
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    scores = (query @ key.transpose(2, 3)).float() * (options.get("scaling") or query.shape[3] ** -0.5)
    if mask is not None:
        scores = scores.masked_fill(~mask, -1e9) if mask.dtype == torch.bool else scores + mask
    return (scores.softmax(-1).to(value.dtype) @ value).transpose(1, 2), None


def with_decoder(source: str) -> Any:
    """An encoder-decoder model."""
    model = pretrained(AutoModelForSpeechSeq2Seq, source)
    AttentionInterface.register("stepwise", stepwise_attention)
    AttentionMaskInterface.register("stepwise", sdpa_mask)
    set_decoder_attention(model, "stepwise")
    return model


@contextmanager
def quiet() -> Iterator[None]:
    """transformers warns at length of its own defaults, and that wav2vec2 lacks a weight that only training uses."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def pretrained(loader: Any, source: str) -> Any:
    # oneDNN keeps buffers for each of a thousand input lengths, which would look like a leak on long recordings.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
    with quiet():
        model, report = loader.from_pretrained(source, dtype=precision(), output_loading_info=True)
    if missing := sorted(key for key in report["missing_keys"] if "masked_spec_embed" not in key):
        raise ModelError(f"{source} lacks weights that a recogniser needs, such as {missing[0]}.")
    return model.to(device()).eval()
