"""Fit the frame network on freshly mixed scenes. It needs no recogniser.

python -m benchmarks.simulator.fit_frames BANK curation/recognisers/acoustics/frames.npz [--scenes N] [--steps N]
"""

import argparse
import functools
import io
import multiprocessing
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from scipy import ndimage
from torch import nn
from torch.nn import functional

from benchmarks.simulator import rooms, scenes
from benchmarks.simulator.takes import LEVEL_SAMPLES, RATE, levels_db, load_bank
from childes_aligned.curation.recognisers.acoustics.network import DILATIONS, VOICE_SIZE, Output
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_SAMPLES, MEL_BANDS, WIDTH, spectra

SCENE_S = 32
SCENE_FRAMES = 1500
PAUSE_FRAMES = 12  # a longer silence inside a turn has an end before it and a start after it
NOBODY = -1
HELD_OUT = 32  # scenes
KINDS = [
    *[scenes.family] * 5,
    *[scenes.meeting] * 2,
    *[scenes.reading] * 3,
    *[functools.partial(scenes.gathering, worded=False)] * 5,
    *[scenes.elicited] * 2,
]
cached_bank = functools.cache(load_bank)


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray  # (frames, outputs)
    speakers: np.ndarray  # who is clearly the loudest at each frame
    turns: np.ndarray


def example(bank_folder: Path, seed: int) -> Example:
    warnings.simplefilter("ignore")  # Praat remarks on each take that it finds no pitch in
    random = np.random.default_rng([1, seed])
    bank = cached_bank(bank_folder)
    scene = KINDS[seed % len(KINDS)](bank, random, SCENE_S, random.integers(1000))
    audio, gains = rooms.mixed(scene, bank, random)
    whole_frames = min(SCENE_FRAMES, len(audio) // FRAME_SAMPLES)
    audio = np.resize(audio[: whole_frames * FRAME_SAMPLES], SCENE_FRAMES * FRAME_SAMPLES)
    if random.random() < 0.3:
        encoded = io.BytesIO()
        soundfile.write(encoded, audio, RATE, format="MP3", compression_level=random.uniform(0.5, 0.95))
        audio = np.resize(soundfile.read(io.BytesIO(encoded.getvalue()), dtype="float32")[0], len(audio))
    frames = max(SCENE_FRAMES, scene.end // FRAME_SAMPLES) + 4
    targets = np.zeros((frames, len(Output)), np.float32)
    loudness = np.full((len(scene.turns) + 1, frames), -99.0)
    for index, (turn, gain) in enumerate(zip(scene.turns, gains, strict=True)):
        first = round(turn.start / FRAME_SAMPLES)
        levels = ndimage.maximum_filter1d(levels_db(turn.audio), 2)[1 :: FRAME_SAMPLES // LEVEL_SAMPLES]
        sounding = np.pad(levels > levels.max() - 30, PAUSE_FRAMES)
        sounding[[PAUSE_FRAMES, -PAUSE_FRAMES - 1]] = True
        phrases = ndimage.binary_closing(sounding, np.ones(PAUSE_FRAMES))[PAUSE_FRAMES:-PAUSE_FRAMES]
        for (run,) in ndimage.find_objects(ndimage.label(phrases)[0]):
            targets[first + run.start, Output.START] = 1
            targets[first + run.stop, Output.END] = 1
        own = slice(first, first + len(levels))
        targets[own, Output.OVERLAP] = np.maximum(targets[own, Output.OVERLAP], targets[own, Output.SPEECH] * phrases)
        targets[own, Output.SPEECH] = np.maximum(targets[own, Output.SPEECH], phrases)
        heard = ndimage.maximum_filter1d(levels, 7) + 20 * np.log10(gain[::FRAME_SAMPLES][: len(levels)])
        loudness[index, own] = np.where(phrases, heard, -99)
    for edge in (Output.START, Output.END):
        targets[:, edge] = np.minimum(1, np.convolve(targets[:, edge], [0.25, 0.7, 1, 0.7, 0.25], "same"))
    ranked = np.sort(loudness, axis=0)
    turns = np.where(ranked[-1] > ranked[-2] + 4, loudness.argmax(axis=0), NOBODY)
    speakers = np.array([*(list(scene.voices).index(turn.speaker) for turn in scene.turns), NOBODY])[turns]
    targets[:, Output.CHILD] = np.array([*(scene.voices[turn.speaker].is_child for turn in scene.turns), False])[turns]
    # A short scene was repeated to fill the example, and so are its labels.
    order = np.arange(SCENE_FRAMES) % whole_frames
    return Example(
        spectra(audio).features.astype(np.float16),
        targets[order].astype(np.float16),
        speakers[order].astype(np.int8),
        turns[order].astype(np.int8),
    )


class FrameNetwork(nn.Module):
    """The same arithmetic as `acoustics.network`."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(WIDTH, channels, 3, padding=1)
        self.wide = nn.ModuleList(nn.Conv1d(channels, channels, 3, padding=step, dilation=step) for step in DILATIONS)
        self.narrow = nn.ModuleList(nn.Conv1d(channels, channels, 1) for _ in DILATIONS)
        self.last = nn.Conv1d(channels, len(Output) + VOICE_SIZE, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        def normalised(values: torch.Tensor) -> torch.Tensor:
            return values * torch.rsqrt(values.float().square().mean(1, keepdim=True) + 1e-5)

        state = self.first(features.transpose(1, 2))
        for wide, narrow in zip(self.wide, self.narrow, strict=True):
            state = state + narrow(functional.dropout(wide(normalised(state)).relu(), 0.1, self.training))
        return self.last(normalised(state)).transpose(1, 2).float()


def voice_loss(voices: torch.Tensor, speakers: torch.Tensor, turns: torch.Tensor) -> torch.Tensor:
    """Each frame should be nearest to its own speaker's mean over their other turns in the scene."""
    voices = functional.normalize(voices, dim=2)
    by_speaker = functional.one_hot(speakers + 1, 16)[..., 1:].float()
    by_turn = functional.one_hot(turns + 1, 129)[..., 1:].float()
    sums = by_speaker.transpose(1, 2) @ voices
    similarity = voices @ functional.normalize(sums, dim=2).transpose(1, 2)
    similarity = similarity.masked_fill(by_speaker.sum(1, keepdim=True) == 0, -9)
    elsewhere = by_speaker @ sums - by_turn @ (by_turn.transpose(1, 2) @ voices)
    own = (voices * functional.normalize(elsewhere, dim=2)).sum(2, keepdim=True)
    usable = (speakers != NOBODY) & (elsewhere.norm(dim=2) > 5)
    logits = 8 * torch.where(by_speaker > 0, own, similarity)
    losses = functional.cross_entropy(logits.transpose(1, 2), speakers.clamp(min=0), reduction="none")
    return (losses * usable).sum() / usable.sum()


def losses(network: FrameNetwork, batch: Example) -> torch.Tensor:
    features = batch.features.float()
    if network.training:  # hide a few neighbouring bands
        bands = torch.arange(WIDTH, device=features.device)
        first = torch.randint(MEL_BANDS + 30, (len(features), 1, 1), device=features.device)
        features = features * ((bands < first) | (bands >= first + first % 7))
    with torch.autocast(features.device.type, torch.bfloat16, enabled=features.is_cuda):
        outputs = network(features)
    each = functional.binary_cross_entropy_with_logits(
        outputs[..., : len(Output)], batch.targets.float(), reduction="none"
    )
    known = batch.speakers != NOBODY
    return torch.stack(
        [
            each[..., Output.SPEECH].mean(),
            4 * each[..., Output.START].mean(),
            4 * each[..., Output.END].mean(),
            0.5 * each[..., Output.OVERLAP].mean(),
            0.3 * (each[..., Output.CHILD] * known).sum() / known.sum(),
            0.6 * voice_loss(outputs[..., len(Output) :], batch.speakers.long(), batch.turns.long()),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bank", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scenes", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=4500)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--channels", type=int, default=80)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--start-from", type=Path, help="weights to go on fitting")
    parser.add_argument("--jobs", type=int, default=None)
    arguments = parser.parse_args()
    cached_bank(arguments.bank)
    seeds = range(arguments.seed, arguments.seed + arguments.scenes)
    with multiprocessing.get_context("fork").Pool(arguments.jobs) as pool:
        examples = pool.map(functools.partial(example, arguments.bank), seeds, chunksize=8)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    data = [torch.from_numpy(np.stack(column)).to(device) for column in zip(*examples, strict=True)]
    held_out = Example(*(column[:HELD_OUT] for column in data))
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    network = FrameNetwork(arguments.channels).to(device)
    if arguments.start_from:
        network.load_state_dict(
            {name: torch.from_numpy(array) for name, array in np.load(arguments.start_from).items()}
        )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, arguments.rate, total_steps=arguments.steps, pct_start=0.08
    )
    for step in range(arguments.steps):
        rows = torch.randint(HELD_OUT, arguments.scenes, (arguments.batch,), device=device)
        loss = losses(network.train(), Example(*(column[rows] for column in data)))
        optimiser.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 500 == 0 or step == arguments.steps - 1:
            with torch.no_grad():
                checked = losses(network.eval(), held_out)
            print(step, loss.detach().cpu().numpy().round(3), "held out", checked.cpu().numpy().round(3), flush=True)
            np.savez(
                arguments.out, **{name: value.half().cpu().numpy() for name, value in network.state_dict().items()}
            )


if __name__ == "__main__":
    main()
