"""The device, precision and batch size that suit this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from childes_aligned.curation.recognisers.models.internals import cpu_has_bfloat16


def device() -> torch.device:
    if chosen := os.environ.get("CHILDES_ALIGNED_DEVICE"):
        return torch.device(chosen)
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def precision() -> torch.dtype:
    """bfloat16 where hardware has it. Never float16, in which some of these encoders overflow."""
    match device().type:
        case "cuda":
            fast = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            fast = cpu_has_bfloat16()
        case _:
            fast = torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if fast else torch.float32


@contextmanager
def inference() -> Iterator[None]:
    """One thread, since rounding depends on their number, and the output must not depend on that of the workers."""
    threads = torch.get_num_threads()
    torch.set_num_threads(int(os.environ.get("CHILDES_ALIGNED_THREADS", "1")))
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(threads)


def batch_size(on_cpu: int) -> int:
    return 16 if device().type == "cuda" else on_cpu
