import json

import numpy as np
import pytest

from childes_aligned import (
    collator_for,
    import_release,
    load_dataset,
    rebuild,
)
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.metadata.errors import UsageError
from tests.making import TINY

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def tiny_nvidia(name, folder):
    source = Model.named(name).source
    config = transformers.AutoConfig.from_pretrained(source)
    config.encoder_config.update({**TINY, "subsampling_conv_channels": 4, "layerdrop": 0.0})
    if name == "canary":
        config.decoder_config.update({**TINY, "head_dim": 16})
    else:
        config.decoder_hidden_size = 16
    torch.manual_seed(0)
    model = (transformers.AutoModelForSpeechSeq2Seq if name == "canary" else transformers.AutoModelForTDT).from_config(
        config
    )
    model.generation_config = transformers.GenerationConfig.from_pretrained(source)
    model.save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained(source).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("family", ["parakeet", "canary"])
def test_a_local_checkpoint_is_fine_tuned_and_its_loss_falls(family, sample):
    pytest.importorskip("torchdata")
    from childes_aligned import TrainingSettings, finetune

    settings = TrainingSettings(steps=40, batch_size=4, learning_rate=0.01)
    result = finetune(
        sample / "release",
        tiny_nvidia(family, sample / "tiny"),
        sample / "out",
        media_root=sample / "media",
        settings=settings,
    )
    assert np.mean(result["release"]["losses"][-8:]) < 0.9 * np.mean(result["release"]["losses"][:8])


def test_whisper_resumes_exactly_and_reports_each_test_set_and_a_control(sample, monkeypatch):
    pytest.importorskip("torchdata")
    from childes_aligned import TrainingSettings, finetune
    from childes_aligned.curation.training import loop

    config = transformers.AutoConfig.from_pretrained("openai/whisper-tiny")
    config.update(
        {
            "d_model": 12,
            "encoder_layers": 1,
            "decoder_layers": 1,
            "encoder_ffn_dim": 12,
            "decoder_ffn_dim": 12,
            "dropout": 0.1,
        }
    )
    model = transformers.AutoModelForSpeechSeq2Seq.from_config(config)
    model.generation_config = transformers.GenerationConfig.from_pretrained("openai/whisper-tiny")
    for part in (model, transformers.AutoProcessor.from_pretrained("openai/whisper-tiny")):
        part.save_pretrained(sample / "tiny")
    rebuild(sample / "release", sample / "media", sample / "outside", format="nemo")
    import_release(sample / "transcripts", sample / "raw", configs=["asr"])

    def tuned(out, steps=7, **options):
        settings = TrainingSettings(steps=steps, batch_size=4, learning_rate=0.01, save_every_steps=5)
        return finetune(
            sample / "release",
            str(sample / "tiny"),
            sample / out,
            media_root=sample / "media",
            settings=settings,
            **options,
        )

    whole = tuned("whole", test_sets={"outside": sample / "outside/asr/validation.json"}, control=sample / "raw")
    assert whole == json.loads((sample / "whole/results.json").read_text())
    assert [list(whole[run]["tests"]) for run in ("release", "control")] == [["unseen children", "outside"]] * 2
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop.shutil, "rmtree", lambda *_, **__: 1 / 0)
        tuned("broken")
    assert tuned("broken")["release"]["losses"] == whole["release"]["losses"]
    with pytest.raises(UsageError, match="another model, data or settings"):
        tuned("broken", steps=8)


@pytest.mark.parametrize("streaming", [False, True])
def test_a_stock_trainer_learns_from_the_wav2vec2_collator(sample, streaming):
    pytest.importorskip("accelerate")
    config = transformers.AutoConfig.from_pretrained("facebook/wav2vec2-base-960h")
    config.update({**TINY, "conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2, "ctc_loss_reduction": "mean"})
    clips = load_dataset(
        sample / "release", "asr", media_root=sample / "media", split="train", streaming=streaming, sampling_rate=8000
    )
    collator, row = collator_for("wav2vec2"), next(iter(clips))
    batch = collator([row])
    assert collator.processor.tokenizer.decode(batch["labels"][0], group_tokens=False).lower() == row["text"]
    assert batch["input_values"].shape == (1, 16 * (row["end_ms"] - row["start_ms"]))
    arguments = transformers.TrainingArguments(
        sample / "out", max_steps=12, learning_rate=0.01, logging_steps=4, per_device_train_batch_size=2, use_cpu=True
    )
    trainer = transformers.Trainer(transformers.AutoModelForCTC.from_config(config), arguments, collator, clips)
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert losses[-1] < 0.7 * losses[0]
