"""Fit the joint aligner's scorers on simulated recordings.

    python -m benchmarks.simulator.fit_lines RECORDINGS STREAMS curation/align/joint/weights.npz

The two passes are conditional random fields, fitted through the search itself. The confidence is fitted mostly on
recordings that the passes were not.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from scipy import special
from torch import nn

from benchmarks.simulator.examples import Example, examples_of
from benchmarks.simulator.heard import Heard, heard_recordings
from benchmarks.simulator.networks import Network, averaged, fit_classifier, matrix, optimise
from childes_aligned.curation.align.joint.candidates import Candidates, all_spans, find_candidates
from childes_aligned.curation.align.joint.passes import Passes
from childes_aligned.curation.align.joint.problem import NONE, Problem
from childes_aligned.curation.align.joint.scorer import Cues, Scorer, Weights
from childes_aligned.curation.align.joint.search import search
from childes_aligned.curation.align.joint.transitions import Transition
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
    missed_against_habit letters_extra claimed_by_others letters_taken loose_before loose_after has_emissions
""".split()  # noqa: SIM905


def misses(spans: Candidates, truth: np.ndarray) -> np.ndarray:
    """How far each edge is from the truth, in frames."""
    return np.nan_to_num(np.abs(np.stack([spans.starts, spans.ends], axis=1) - truth[spans.lines]), nan=1e4)


def verdicts(spans: Candidates, truth: np.ndarray) -> np.ndarray:
    """Whether each span is exact, and whether it is not wrong."""
    starts, ends = truth[spans.lines].T
    shared = np.minimum(spans.ends, ends) - np.maximum(spans.starts, starts)
    spanned = np.maximum(spans.ends, ends) - np.minimum(spans.starts, starts)
    return np.stack([misses(spans, truth).max(axis=1) <= EXACT_FRAMES, 2 * shared >= spanned], axis=1)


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


def examples_from(recordings: list[Heard], held_out: bool, count: int, random: np.random.Generator) -> list[Example]:
    examples = []
    for number, heard in enumerate(recordings):
        if (number // ROUND % HELD_OUT == 1) == held_out:
            others = [other for other in recordings if other.lines[0].text != heard.lines[0].text]
            examples += examples_of(heard, others, count, random)
    return examples


def fit_member(recordings: list[Heard], transcripts: int, epochs: int, seed: int) -> Weights:
    """An aligner without a confidence, fitted on faulty transcripts of its own."""
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    examples = examples_from(recordings, False, transcripts, random)
    shortlist = fit_shortlist(examples[::5], random)
    tasks = with_candidates(examples, shortlist)
    first_pass = fit_pass(*lessons_for(tasks, []), epochs // 2, random)
    later_pass = fit_pass(*lessons_for(tasks, [first_pass]), epochs, random)
    return Weights(shortlist, first_pass, later_pass, confidence=shortlist)


def combined(members: Sequence[Weights], recordings: list[Heard], transcripts: int) -> Weights:
    """The mean of the members' passes, which depends less on chance than any one does, and its confidence."""
    weights = replace(
        members[0],
        first_pass=averaged([member.first_pass for member in members]),
        later_pass=averaged([member.later_pass for member in members]),
    )
    random = np.random.default_rng(len(members))
    examples = examples_from(recordings, True, transcripts, random) + examples_from(recordings, False, 1, random)
    cues, results = outcomes(with_candidates(examples, weights.shortlist), weights)
    confidence = averaged([fit_confidence(cues, results) for _ in members])
    report("fitted", cues, results, confidence)
    return replace(weights, confidence=confidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("recordings", "streams", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--transcripts", type=int, default=5, help="for each recording")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--members", type=int, default=3, help="aligners to fit and average")
    arguments = parser.parse_args()
    recordings = heard_recordings(arguments.recordings, arguments.streams)
    members = [fit_member(recordings, arguments.transcripts, arguments.epochs, n) for n in range(arguments.members)]
    combined(members, recordings, arguments.transcripts).save(arguments.out)


if __name__ == "__main__":
    main()
