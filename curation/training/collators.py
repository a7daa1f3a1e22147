"""From a list of clips to the batch that a model's `forward` takes, labels included."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from childes_aligned.builder.audio.arrays import Floats, at_rate
from childes_aligned.curation.recognisers.registry import Model, family_of
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.extras import require_extras
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, Language, language_named
from childes_aligned.metadata.records import SAMPLE_RATE

if TYPE_CHECKING:
    import torch

Batch = dict[str, "torch.Tensor"]
_COLUMNS = ("audio", "text")
_IGNORED_LABEL = -100
_LAST_ENGLISH_ONLY_TOKEN = 50256  # a multilingual Whisper has its end-of-text token after this one
_MAX_WHISPER_TOKENS = 440


@dataclass
class Collator(ABC):
    """Call it with a list of rows. `processor` is the model's own."""

    processor: Any
    language: Language = DEFAULT_LANGUAGE  # of a row that has no `language`

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> Batch:
        import torch

        if missing := [name for name in _COLUMNS if name not in rows[0]]:
            raise UsageError(f"The collator needs the columns audio and text, and these rows have no {missing[0]}.")
        audio = [
            at_rate(np.asarray(row["audio"]["array"], np.float32), int(row["audio"]["sampling_rate"]), SAMPLE_RATE)
            for row in rows
        ]
        languages = [language_named(row.get("language") or self.language.code).short_code for row in rows]
        inputs = self._inputs(audio, [row["text"] for row in rows], languages)
        return {name: torch.as_tensor(value) for name, value in inputs.items()}

    @abstractmethod
    def _inputs(self, audio: list[Floats], texts: list[str], languages: list[str]) -> Mapping[str, Any]: ...


class WhisperCollator(Collator):
    def _inputs(self, audio: list[Floats], texts: list[str], languages: list[str]) -> Mapping[str, Any]:
        tokenizer = self.processor.tokenizer
        prompts = []
        for language in languages:
            if tokenizer.convert_tokens_to_ids("<|endoftext|>") > _LAST_ENGLISH_ONLY_TOKEN:
                tokenizer.set_prefix_tokens(language=language, task="transcribe")
            prompts.append(tokenizer.prefix_tokens)
        features = self.processor.feature_extractor(audio, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        tokens = [tokenizer.encode(f" {text}", add_special_tokens=False)[:_MAX_WHISPER_TOKENS] for text in texts]
        targets = _teacher_forced(prompts, tokens, tokenizer.eos_token_id, tokenizer.eos_token_id)
        return {"input_features": features["input_features"], **targets}


class ParakeetCollator(Collator):
    def _inputs(self, audio: list[Floats], texts: list[str], languages: list[str]) -> Mapping[str, Any]:
        return dict(self.processor(audio=audio, text=texts, sampling_rate=SAMPLE_RATE))


class CanaryCollator(Collator):
    def _inputs(self, audio: list[Floats], texts: list[str], languages: list[str]) -> Mapping[str, Any]:
        tokenizer = self.processor.tokenizer
        request = dict(self.processor.apply_transcription_request(audio=audio, source_language=languages))
        tokens = [tokenizer.encode(text, add_special_tokens=False) for text in texts]
        prompts = request["decoder_input_ids"].tolist()
        return request | _teacher_forced(prompts, tokens, tokenizer.eos_token_id, tokenizer.pad_token_id)


class Wav2Vec2Collator(Collator):
    def _inputs(self, audio: list[Floats], texts: list[str], languages: list[str]) -> Mapping[str, Any]:
        tokenizer = self.processor.tokenizer
        features = self.processor.feature_extractor(audio, sampling_rate=SAMPLE_RATE, padding=True, return_tensors="pt")
        # A vocabulary has its letters in one case, and any other letter would become the unknown token.
        in_own_case = str.lower if "e" in tokenizer.get_vocab() else str.upper
        tokens = [tokenizer.encode(in_own_case(text), add_special_tokens=False) for text in texts]
        return {**features, "labels": _padded(tokens, _IGNORED_LABEL)}


_COLLATORS: dict[str, type[Collator]] = {
    "whisper": WhisperCollator,
    "parakeet_tdt": ParakeetCollator,
    "canary": CanaryCollator,
    "wav2vec2": Wav2Vec2Collator,
}


def collator_for(model: str) -> Collator:
    """The collator for a Whisper, Parakeet-TDT, Canary or wav2vec2 model: a built-in name, a Hub id or a folder."""
    require_extras("A collator", ["curation"])
    from transformers import AutoProcessor

    from childes_aligned.curation.recognisers.models.internals import keep_columns_under_trainer

    named = Model.named(model)
    if named.source is None or (family := family_of(named)) not in _COLLATORS:
        raise UsageError(
            f"{model} is not a Whisper, Parakeet-TDT, Canary or wav2vec2 model in the transformers format."
        )
    keep_columns_under_trainer(Collator, (*_COLUMNS, "language"))
    return _COLLATORS[family](AutoProcessor.from_pretrained(named.source))


def _teacher_forced(
    prompts: Sequence[Sequence[int]], texts: Sequence[Sequence[int]], end: int, pad: int
) -> dict[str, Any]:
    """The decoder sees each prompt and its text, and is scored on the text and its end. Prompts are equally long."""
    unscored = [_IGNORED_LABEL] * (len(prompts[0]) - 1)
    return {
        "decoder_input_ids": _padded([[*prompt, *text] for prompt, text in zip(prompts, texts, strict=True)], pad),
        "labels": _padded([[*unscored, *text, end] for text in texts], _IGNORED_LABEL),
    }


def _padded(rows: Sequence[Sequence[int]], filler: int) -> list[list[int]]:
    width = max(map(len, rows))
    return [[*row, *[filler] * (width - len(row))] for row in rows]
