"""The device, precision and batch size that suit this machine."""

import os
from typing import Any

import torch
from transformers.utils import logging

from ...metadata.errors import ModelError


def device() -> torch.device:
    if chosen := os.environ.get("CHILDES_ALIGNED_DEVICE"):
        return torch.device(chosen)
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu")


def precision() -> torch.dtype:
    """bfloat16 where hardware has it. Never float16, in which some of these encoders overflow."""
    match device().type:
        case "cuda":
            fast = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            fast = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        case _:
            fast = torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if fast else torch.float32


def batch_size(on_cpu: int) -> int:
    return 16 if device().type == "cuda" else on_cpu


def pretrained(loader: Any, source: str) -> Any:
    """Quietly: transformers reports at length that wav2vec2 lacks a weight that only training uses."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        model, report = loader.from_pretrained(source, dtype=precision(), output_loading_info=True)
    finally:
        logging.set_verbosity(verbosity)
    if missing := sorted(key for key in report["missing_keys"] if "masked_spec_embed" not in key):
        raise ModelError(f"{source} lacks weights that a recogniser needs, such as {missing[0]}.")
    return model.to(device()).eval()
