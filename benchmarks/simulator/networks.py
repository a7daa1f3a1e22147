"""The aligner's scorers as networks that can be fitted."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import linalg
from torch import nn
from torch.nn import functional

from childes_aligned.curation.align.joint.scorer import Cues, Scorer
from childes_aligned.curation.align.joint.transitions import TRANSITIONS


class Network(nn.Module):
    """A `Scorer` that can be fitted. Its inputs are standardised, and that is folded into the weights afterwards."""

    def __init__(self, names: Sequence[str], sample: torch.Tensor, hidden: int, outputs: int, noise: float) -> None:
        super().__init__()
        self.names = names
        self.noise = noise
        self.mean = sample.float().mean(0)
        self.spread = sample.float().std(0) + 0.05
        self.direct = nn.Linear(len(names), outputs, bias=False)
        self.first = nn.Linear(len(names), hidden)
        self.second = nn.Linear(hidden, hidden // 2)
        self.last = nn.Linear(hidden // 2, outputs)
        self.transitions = nn.Parameter(torch.zeros(TRANSITIONS))
        nn.init.zeros_(self.direct.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = (inputs - self.mean) / self.spread
        return self.last(self.second(self.first(inputs).relu()).relu()) + self.direct(inputs)

    def shaken(self, rows: int) -> torch.Tensor:
        return self.noise * self.spread * torch.randn(rows, len(self.names))

    @torch.no_grad()
    def scorer(self) -> Scorer:
        first = self.first.weight / self.spread
        direct = self.direct.weight / self.spread
        arrays = [
            direct.T,
            first.T,
            self.first.bias - first @ self.mean,
            self.second.weight.T,
            self.second.bias,
            self.last.weight.T,
            self.last.bias - direct @ self.mean,
            self.transitions,
        ]
        return Scorer(np.array(self.names), *(array.numpy().copy() for array in arrays))


def matrix(cues: Cues, names: Sequence[str]) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(np.array([cues[name] for name in names], np.float16).T))


def optimise(network: Network, steps: int, rate: float, decay: float, backward: Callable[[], None]) -> Scorer:
    layers = [parameter for name, parameter in network.named_parameters() if name != "transitions"]
    groups = [{"params": layers}, {"params": [network.transitions], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [rate, 6 * rate], total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        backward()
        optimiser.step()
        schedule.step()
    return network.scorer()


def fit_classifier(network: Network, inputs: torch.Tensor, targets: torch.Tensor, steps: int, decay: float) -> Scorer:
    def backward() -> None:
        rows = torch.randint(len(inputs), (512,))
        outputs = network(inputs[rows] + network.shaken(len(rows)))
        functional.binary_cross_entropy_with_logits(outputs, targets[rows].float()).backward()

    return optimise(network, steps, 4e-3, decay, backward)


def averaged(scorers: Sequence[Scorer]) -> Scorer:
    """One scorer whose output is the mean of theirs. They take the same cues."""
    return Scorer(
        names=scorers[0].names,
        direct=np.mean([scorer.direct for scorer in scorers], axis=0),
        first=np.hstack([scorer.first for scorer in scorers]),
        first_bias=np.concatenate([scorer.first_bias for scorer in scorers]),
        second=linalg.block_diag(*(scorer.second for scorer in scorers)),
        second_bias=np.concatenate([scorer.second_bias for scorer in scorers]),
        last=np.vstack([scorer.last for scorer in scorers]) / len(scorers),
        last_bias=np.mean([scorer.last_bias for scorer in scorers], axis=0),
        transitions=np.mean([scorer.transitions for scorer in scorers], axis=0),
    )
