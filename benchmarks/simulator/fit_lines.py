"""Fit the joint aligner's scorers on simulated recordings.

    python -m benchmarks.simulator.fit_lines RECORDINGS STREAMS curation/align/joint/weights.npz

The two passes are conditional random fields, fitted through the search itself. The confidence is fitted mostly on
recordings that the passes were not.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy import special
from torch import nn
from torch.nn import functional

from benchmarks.simulator.examples import Example, examples_of
from benchmarks.simulator.heard import heard_recordings
from childes_aligned.curation.align.joint.candidates import Candidates, all_spans, find_candidates
from childes_aligned.curation.align.joint.passes import Passes
from childes_aligned.curation.align.joint.problem import NONE, Problem
from childes_aligned.curation.align.joint.scorer import Cues, Scorer, Weights
from childes_aligned.curation.align.joint.search import search
from childes_aligned.curation.align.joint.transitions import TRANSITIONS, Transition
from childes_aligned.curation.recognisers.acoustics.spectra import FRAME_MS

EXACT_FRAMES = 250 / FRAME_MS
NATS_PER_FRAME = 0.3  # by which a candidate is less of a target for each frame that an edge is off
LOST_NATS = 9.0  # a spoken line whose best candidate is further off than this is to be skipped
SAMPLED_SHARE = 0.06  # of the inexact spans, for the shortlist
LINES_PER_STEP = 150
HELD_OUT = 4  # one round of recordings in so many
ROUND = 10
# Few, so that the confidence cannot learn to tell the recordings apart.
CONFIDENCE_CUES = """
    exact right spoken line_before line_after close_heard wide_heard worse_side_heard wide_anchors close_placed
    wide_placed adults_missed_unanchored is_child letters duration words_share unusual_words_share words_missed
    claimed_by_others letters_taken loose_before loose_after has_emissions
""".split()  # noqa: SIM905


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


def misses(spans: Candidates, truth: np.ndarray) -> np.ndarray:
    """How far each edge is from the truth, in frames."""
    return np.nan_to_num(np.abs(np.stack([spans.starts, spans.ends], axis=1) - truth[spans.lines]), nan=1e4)


def verdicts(spans: Candidates, truth: np.ndarray) -> np.ndarray:
    """Whether each span is exact, and whether it is not wrong."""
    starts, ends = truth[spans.lines].T
    shared = np.minimum(spans.ends, ends) - np.maximum(spans.starts, starts)
    spanned = np.maximum(spans.ends, ends) - np.minimum(spans.starts, starts)
    return np.stack([misses(spans, truth).max(axis=1) <= EXACT_FRAMES, 2 * shared >= spanned], axis=1)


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


def fit_shortlist(examples: Sequence[Example], random: np.random.Generator) -> Scorer:
    inputs = []
    targets = []
    for example in examples:
        for block in all_spans(example.lines, example.windows, example.evidence):
            exact = verdicts(block, example.truth)[:, :1]
            rows = exact[:, 0] | (random.random(len(exact)) < SAMPLED_SHARE)
            names = list(block.cues)
            inputs.append(matrix(block[rows].cues, names))
            targets.append(torch.from_numpy(exact[rows]))
    network = Network(names, torch.cat(inputs), 32, 1, 0.1)
    return fit_classifier(network, torch.cat(inputs), torch.cat(targets), 3000, 0.05)


@dataclass(frozen=True)
class Lesson:
    """One example for one pass."""

    inputs: torch.Tensor
    problem: Problem
    off_nats: np.ndarray  # how much less of a target each candidate is than the truth
    skip_nats: np.ndarray


def fit_pass(lessons: Sequence[Lesson], names: Sequence[str], epochs: int, random: np.random.Generator) -> Scorer:
    network = Network(names, torch.cat([lesson.inputs[::20] for lesson in lessons]), 64, 1, 0.15)
    with torch.no_grad():
        network.transitions[[Transition.OVERLAPS, Transition.OUT_OF_ORDER, Transition.OVERLAP_SHARE]] = -2
    order = iter(np.concatenate([random.permutation(len(lessons)) for _ in range(2 * epochs)]))

    def backward() -> None:
        lines = 0
        while lines < LINES_PER_STEP:
            lesson = lessons[next(order)]
            lines += len(lesson.skip_nats)
            # The noise is the same for all the candidates of a line, as a new kind of speaker's would be.
            inputs = lesson.inputs + network.shaken(len(lesson.skip_nats))[lesson.problem.lines]
            with torch.no_grad():
                scores = network(inputs)[:, 0].double().numpy()
            transitions = network.transitions.detach().double().numpy()
            free = search(lesson.problem, scores, np.zeros(len(lesson.skip_nats)), transitions)
            # The target follows the truth, and the model only where the truth leaves a choice.
            true = search(lesson.problem, 0.2 * scores - lesson.off_nats, -lesson.skip_nats, 0.2 * transitions)
            gradient = torch.from_numpy(free.candidates - true.candidates).float()
            rows = gradient.abs() > 2e-4
            loss = network(inputs[rows])[:, 0] @ gradient[rows]
            loss += network.transitions @ torch.from_numpy(free.transitions - true.transitions).float()
            (loss / LINES_PER_STEP).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 3)

    total = sum(len(lesson.skip_nats) for lesson in lessons)
    return optimise(network, epochs * total // LINES_PER_STEP, 6e-3, 0.15, backward)


def lessons_for(tasks: Sequence[tuple[Example, Passes]], before: Sequence[Scorer]) -> tuple[list[Lesson], list[str]]:
    """For the pass that follows those `before`."""
    lessons = []
    for example, passes in tasks:
        profiles = None
        for scorer in before:
            profiles = passes.profiles(passes.once(scorer, profiles))
        cues = profiles.cues(passes.candidates) if profiles else passes.candidates.cues
        off = misses(passes.candidates, example.truth)
        off_nats = NATS_PER_FRAME * np.minimum(off, 1.5 * EXACT_FRAMES).sum(axis=1) + 0.02 * off.sum(axis=1)
        off_nats += LOST_NATS * ~verdicts(passes.candidates, example.truth).any(axis=1)
        skip_nats = LOST_NATS * np.isfinite(example.truth[:, 0])
        lessons.append(Lesson(matrix(cues, list(cues)), passes.problem(profiles), off_nats, skip_nats))
    return lessons, list(cues)


def outcomes(tasks: Sequence[tuple[Example, Passes]], weights: Weights) -> tuple[Cues, np.ndarray]:
    """The confidence cues of the lines that were given a place, and their verdicts."""
    parts = []
    results = []
    for example, passes in tasks:
        choice, cues = passes.run(weights, 3)
        placed = choice.rows != NONE
        parts.append({name: column[placed] for name, column in cues.items()})
        results.append(
            verdicts(Candidates(np.arange(len(placed)), choice.starts, choice.ends, {})[placed], example.truth)
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, np.concatenate(results)


def fit_confidence(cues: Cues, results: np.ndarray) -> Scorer:
    inputs = matrix(cues, CONFIDENCE_CUES)
    return fit_classifier(Network(CONFIDENCE_CUES, inputs, 16, 2, 0.15), inputs, torch.from_numpy(results), 1500, 1.2)


def report(name: str, cues: Cues, results: np.ndarray, confidence: Scorer) -> None:
    sureness = special.expit(confidence(cues))[:, 0]
    for least in (0, 0.35, 0.5, 0.7):
        kept = sureness >= least
        exact, right = 100 * results[kept].mean(axis=0)
        print(
            f"{name}, confidence {least} or more: kept {kept.mean():.1%}, exact {exact:.1f}%, wrong {100 - right:.1f}%"
        )


def with_candidates(examples: Sequence[Example], shortlist: Scorer) -> list[tuple[Example, Passes]]:
    tasks = []
    for example in examples:
        candidates = find_candidates(example.lines, example.windows, example.evidence, shortlist)
        if len(candidates.lines):
            tasks.append((example, Passes(example.lines, example.windows, candidates, example.evidence)))
    return tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("recordings", "streams", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--transcripts", type=int, default=5, help="for each recording")
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    recordings = heard_recordings(arguments.recordings, arguments.streams)
    fitting: list[Example] = []
    held_out: list[Example] = []
    for number, heard in enumerate(recordings):
        others = [other for other in recordings if other.lines[0].text != heard.lines[0].text]
        examples = held_out if number // ROUND % HELD_OUT == 1 else fitting
        examples += examples_of(heard, others, arguments.transcripts, random)
    shortlist = fit_shortlist(fitting[::5], random)
    tasks = with_candidates(fitting, shortlist)
    first_pass = fit_pass(*lessons_for(tasks, []), arguments.epochs // 2, random)
    later_pass = fit_pass(*lessons_for(tasks, [first_pass]), arguments.epochs, random)
    weights = Weights(shortlist, first_pass, later_pass, shortlist)
    cues, results = outcomes([*with_candidates(held_out, shortlist), *tasks[::4]], weights)
    confidence = fit_confidence(cues, results)
    report("fitted", cues, results, confidence)
    Weights(shortlist, first_pass, later_pass, confidence).save(arguments.out)


if __name__ == "__main__":
    main()
