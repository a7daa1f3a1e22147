"""The device, precision and batch size that suit this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from childes_aligned.curation.recognisers.models import int8
from childes_aligned.curation.recognisers.models.internals import cpu_has_bfloat16
from childes_aligned.curation.recognisers.precision import Precision, requested_precision

DTYPES = {Precision.INT8: torch.int8, Precision.BFLOAT16: torch.bfloat16, Precision.FLOAT32: torch.float32}


def device() -> torch.device:
    if chosen := os.environ.get("CHILDES_ALIGNED_DEVICE"):
        return torch.device(chosen)
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def precision() -> torch.dtype:
    return DTYPES[float_precision()]


def fastest_precision() -> Precision:
    """For a model that can also run in int8, which it does on x86 processors."""
    if requested_precision() is None and device().type == "cpu" and int8.is_available():
        return Precision.INT8
    return float_precision()


def float_precision() -> Precision:
    """bfloat16 where hardware has it. Never float16, in which some of these encoders overflow."""
    if requested := requested_precision():
        return requested
    match device().type:
        case "cuda":
            fast = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            fast = cpu_has_bfloat16()
        case _:
            fast = torch.backends.mps.is_macos_or_newer(14, 0)
    return Precision.BFLOAT16 if fast else Precision.FLOAT32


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
