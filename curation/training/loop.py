"""The training loop, on accelerate: any number of ranks, with checkpoints from which it resumes exactly."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torchdata.stateful_dataloader import StatefulDataLoader
from tqdm.auto import tqdm
from transformers import AutoModelForSpeechSeq2Seq, AutoModelForTDT, AutoProcessor, get_linear_schedule_with_warmup

from childes_aligned.curation.recognisers.models import machine
from childes_aligned.curation.recognisers.registry import Model, family_of
from childes_aligned.curation.training.collators import Batch, collator_for
from childes_aligned.curation.training.settings import TrainingSettings
from childes_aligned.metadata.errors import ModelError


def make_accelerator() -> Accelerator:
    return Accelerator(
        cpu=machine.device().type == "cpu",
        mixed_precision="bf16" if machine.precision() == torch.bfloat16 else "no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],  # layer drop skips some
    )


def train(
    base: Model, clips: datasets.IterableDataset, folder: Path, settings: TrainingSettings, accelerator: Accelerator
) -> list[float]:
    """Leave the trained model in `folder/model`. Returns the loss at each step."""
    if (folder / "model").exists():
        return list(json.loads((folder / "model" / "losses.json").read_text(encoding="utf-8")))
    assert base.source is not None
    torch.manual_seed(settings.seed + accelerator.process_index)
    loader_class = AutoModelForTDT if family_of(base) == "parakeet_tdt" else AutoModelForSpeechSeq2Seq
    network = loader_class.from_pretrained(base.source, dtype=torch.float32).train()
    encoder = network.get_encoder()
    if settings.freeze_encoder:
        encoder.requires_grad_(False).eval()
    for module in encoder.modules():
        if isinstance(module, torch.nn.BatchNorm1d):
            module.eval()  # a few padded clips would overwrite statistics from thousands of hours
    optimiser = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad], settings.learning_rate)
    schedule = get_linear_schedule_with_warmup(optimiser, int(settings.warmup_share * settings.steps), settings.steps)
    model, optimiser = accelerator.prepare(network, optimiser)
    accelerator.register_for_checkpointing(schedule)
    batches = _Batches(clips, base.source, settings)
    losses: list[float] = []
    position = f"data-{accelerator.process_index}.pt"
    if saved := max(folder.glob("checkpoint-*"), default=None):
        accelerator.load_state(saved)
        losses, batches.epoch, state = torch.load(saved / position, weights_only=True)
        batches.loader.load_state_dict(state)
    remaining = range(len(losses) + 1, settings.steps + 1)
    progress = tqdm(
        remaining, "Training", settings.steps, initial=len(losses), disable=not accelerator.is_main_process or None
    )
    for step, batch in zip(progress, batches, strict=False):
        loss = model(**{name: tensor.to(accelerator.device) for name, tensor in batch.items()}).loss
        if not torch.isfinite(loss):
            raise ModelError(f"The loss became {loss.item()} at step {step}. Try a lower learning rate.")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(round(accelerator.reduce(loss.detach(), "mean").item(), 4))
        progress.set_postfix(loss=losses[-1], refresh=False)
        if step % settings.save_every_steps == 0 and step < settings.steps:
            accelerator.save_state(folder / "partial")
            torch.save((losses, batches.epoch, batches.loader.state_dict()), folder / "partial" / position)
            _replace_checkpoints(folder, f"checkpoint-{step:09}", accelerator)
    if accelerator.is_main_process:
        shutil.rmtree(folder / "partial", ignore_errors=True)
        network.save_pretrained(folder / "partial")
        AutoProcessor.from_pretrained(base.source).save_pretrained(folder / "partial")
        (folder / "partial" / "losses.json").write_text(json.dumps(losses), encoding="utf-8")
    _replace_checkpoints(folder, "model", accelerator)
    accelerator.free_memory()
    return losses


def _replace_checkpoints(folder: Path, name: str, accelerator: Accelerator) -> None:
    """What was written gets its name only when every rank is done, and only then does the last one go."""
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        (folder / "partial").rename(folder / name)
        for old in folder.glob("checkpoint-*"):
            if old.name != name:
                shutil.rmtree(old)
    accelerator.wait_for_everyone()


class _Batches:
    """Epoch after epoch."""

    def __init__(self, clips: datasets.IterableDataset, source: str, settings: TrainingSettings) -> None:
        self._clips, self.epoch = clips, 0
        # With a generator of its own, starting the loader does not move the one that dropout draws from.
        self.loader: Any = StatefulDataLoader(
            clips,
            settings.batch_size,
            num_workers=settings.loader_workers,
            collate_fn=collator_for(source),
            generator=torch.Generator(),
        )

    def __iter__(self) -> Iterator[Batch]:
        while True:
            self._clips.set_epoch(self.epoch)
            yield from self.loader
            self.epoch += 1
