"""The one module that relies on private names of torch and transformers."""

import functools
from typing import Any

import torch


def cpu_has_bfloat16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def set_decoder_attention(model: Any, name: str) -> None:
    """The public method would change the encoder's attention too."""
    model.get_decoder().config._attn_implementation = name


@functools.cache
def keep_columns_under_trainer(collator_type: type, columns: tuple[str, ...]) -> None:
    """`Trainer` drops each column that the model does not take. With this type of collator, it now keeps these."""
    from transformers import Trainer

    list_columns = Trainer._set_signature_columns_if_needed

    def list_columns_with_ours(trainer: Any) -> None:
        list_columns(trainer)
        if isinstance(trainer.data_collator, collator_type):
            trainer._signature_columns = list(dict.fromkeys([*trainer._signature_columns, *columns]))

    Trainer._set_signature_columns_if_needed = list_columns_with_ours
