"""From a list of clips to the batch that a model's `forward` takes, labels included."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AutoProcessor

from ...metadata.errors import UsageError
from ...metadata.records import SAMPLE_RATE
from ..recognisers.registry import Model, family_of

Rows = Sequence[Mapping[str, Any]]
Batch = dict[str, torch.Tensor]
_IGNORED = -100


def _audio(rows: Rows) -> list[Any]:
    return [row["audio"]["array"] for row in rows]


def _teacher_forced(prompt: Sequence[int], texts: Sequence[Sequence[int]], end: int, pad: int) -> Batch:
    """The decoder sees the prompt and the text, and is scored on the text and its end."""
    width = len(prompt) + max(map(len, texts))
    inputs = [[*prompt, *text, *[pad] * width][:width] for text in texts]
    labels = [[*[_IGNORED] * (len(prompt) - 1), *text, end, *[_IGNORED] * width][:width] for text in texts]
    return {"decoder_input_ids": torch.tensor(inputs), "labels": torch.tensor(labels)}


@dataclass
class WhisperCollator:
    processor: Any

    def __call__(self, rows: Rows) -> Batch:
        tokenizer = self.processor.tokenizer
        if tokenizer.convert_tokens_to_ids("<|endoftext|>") > 50256:  # a multilingual vocabulary
            tokenizer.set_prefix_tokens(language="en", task="transcribe")
        features = self.processor.feature_extractor(_audio(rows), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        texts = [tokenizer.encode(f" {row['text']}", add_special_tokens=False)[:440] for row in rows]
        end = tokenizer.eos_token_id
        return {
            "input_features": features["input_features"],
            **_teacher_forced(tokenizer.prefix_tokens, texts, end, end),
        }


@dataclass
class ParakeetCollator:
    processor: Any

    def __call__(self, rows: Rows) -> Batch:
        return dict(self.processor(audio=_audio(rows), text=[row["text"] for row in rows], sampling_rate=SAMPLE_RATE))


@dataclass
class CanaryCollator:
    processor: Any

    def __call__(self, rows: Rows) -> Batch:
        tokenizer = self.processor.tokenizer
        request = dict(self.processor.apply_transcription_request(audio=_audio(rows), source_language="en"))
        texts = [tokenizer.encode(row["text"], add_special_tokens=False) for row in rows]
        prompt = request["decoder_input_ids"][0].tolist()
        return request | _teacher_forced(prompt, texts, tokenizer.eos_token_id, tokenizer.pad_token_id)


Collator = Callable[[Rows], Batch]
_COLLATORS: dict[str, Callable[[Any], Collator]] = {
    "whisper": WhisperCollator,
    "parakeet_tdt": ParakeetCollator,
    "canary": CanaryCollator,
}


def collator_for(model: str) -> Collator:
    """The collator for a Whisper, Parakeet-TDT or Canary model: a built-in name, a Hub id or a folder."""
    named = Model.named(model)
    if named.source is None or (family := family_of(named)) not in _COLLATORS:
        raise UsageError(f"{model} is not a Whisper, Parakeet-TDT or Canary model in the transformers format.")
    return _COLLATORS[family](AutoProcessor.from_pretrained(named.source))
