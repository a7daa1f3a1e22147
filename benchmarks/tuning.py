"""Tuning and taking apart the joint decoder, on spliced recordings with stored streams.

    python -m benchmarks.tuning score|ablate|calibrate|tune FOLDER [NAME=VALUE ...]

FOLDER holds `transcripts`, `media`, `streams` and `truth.tsv`, as `benchmarks.spliced` and `transcribe` make them.
"""

import sys
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import optimize, special

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.align.joint import confidence
from childes_aligned.curation.align.joint.decoder import Decoder
from childes_aligned.curation.align.joint.script import lines_of
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.align.protocol import AlignerInput
from childes_aligned.curation.evaluation.boundaries import child_lines, is_exact, is_wrong, read_truth, score
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import stored_emissions, stored_models
from childes_aligned.metadata.storage.sources import find_sources
from childes_aligned.metadata.transcripts.chat import read_chat
from childes_aligned.metadata.transcripts.selection import Selection

ABLATIONS = {
    "everything": {},
    "no voices": {"voice_weight": 0, "echo_weight": 0},
    "no bullets": {"bullet_weight": 0},
    "no letters": {"letter_weight": 0},
    "no overlap": {"overlap_cost": 1e3, "marked_overlap_cost": 1e3},
    "one pass": {"passes": 1},
    "no abstention": {"min_confidence": 0},
}
FIXED = {"passes", "min_fit", "min_confidence", "doubt_below", "most_doubt_share"}


class Material:
    def __init__(self, folder: Path, streams: Path | None = None) -> None:
        root, streams = MediaRoot(folder / "media"), streams or folder / "streams"
        self.truth = child_lines(read_truth(folder / "truth.tsv"))
        self.items = []
        for source in find_sources(folder / "transcripts", [".cha"]):
            transcript = read_chat(source)
            paths = [streams / model / f"{transcript.place.recording_id}.ctm" for model in stored_models(streams)]
            spelling = Spelling().for_transcript(transcript)
            words = {str(path): spelling.stream(read_ctm(path)) for path in paths}
            emissions = partial(lambda own: next(filter(None, map(stored_emissions, own)), None), paths)
            recording = Recording(root.find(transcript.place))
            inputs = AlignerInput(transcript, recording, Selection().speakers(transcript), spelling, words, emissions)
            self.items.append((inputs, lines_of(transcript, spelling)))

    def run(self, settings: JointSettings) -> tuple[dict, dict]:
        """The times that are kept, and every placement, by recording and line."""
        kept, placed = {}, {}
        for item in self.items:
            decoder, name = Decoder(*item, settings), item[0].transcript.recording_id
            kept |= {(name, n): timing.span for n, timing in enumerate(decoder.run().timings) if timing.span}
            placed |= {(name, p.line.number): p for p in decoder.placed}
        return kept, placed

    def report(self, kept: dict) -> str:
        corpora = sorted({row.recording_id.split("/")[2] for row in self.truth})
        groups = {c: [row for row in self.truth if f"/{c}/" in row.recording_id] for c in corpora} | {"all": self.truth}
        return " | ".join(f"{name} {score(kept, rows)}" for name, rows in groups.items())

    def loss(self, settings: JointSettings) -> float:
        """Smooth, and before abstention: each edge's error up to a second, and a point for a wrong line."""
        placed, total = self.run(settings)[1], 0.0
        for row in self.truth:
            found = placed.get(row[:2])
            if found is None or row.span is None:
                total += 1.5 * (row.span is not None) + 0.5 * (found is not None)
            else:
                total += sum(min(abs(a - b), 1000) for a, b in zip(found.span, row.span, strict=True)) / 2000
                total += 0.5 * (not is_exact(found.span, row.span)) + 0.5 * is_wrong(found.span, row.span)
        return total / len(self.truth)


def calibrate(material: Material, settings: JointSettings) -> None:
    """With and without letters, since stored streams may have none."""
    runs = [material.run(replace(settings, letter_weight=weight))[1] for weight in (settings.letter_weight, 0)]
    rows = [(placed[row[:2]], row.span) for placed in runs for row in material.truth if row[:2] in placed]
    x, y = np.array([p.cues for p, _ in rows], float), np.array([is_exact(p.span, true) for p, true in rows])

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        return (np.logaddexp(0, odds) - y * odds).sum() + weights @ weights, x.T @ (
            special.expit(odds) - y
        ) + 2 * weights

    weights = optimize.minimize(cost, np.zeros(x.shape[1]), jac=True).x
    print({name: round(float(weight), 2) for name, weight in zip(confidence.WEIGHTS, weights, strict=True)})


def tune(material: Material, settings: JointSettings) -> None:
    """One round of coordinate descent, taking only steps that clearly help."""
    best = material.loss(settings)
    for name in (field.name for field in fields(settings) if field.name not in FIXED):
        for factor in (1.2, 1 / 1.2) if name.endswith("_db") else (1.5, 1 / 1.5):
            start = value = getattr(settings, name)
            while (
                loss := material.loss(trial := replace(settings, **{name: type(value)(round(value * factor, 2))}))
            ) < best - 0.002:
                best, settings, value = loss, trial, getattr(trial, name)
                print(f"{name}={value}: {best:.4f}", flush=True)
            if value != start:
                break
    print(settings, material.report(material.run(settings)[0]), sep="\n")


def main(task: str, folder: str, *changes: str) -> None:
    pairs = dict(change.split("=") for change in changes)
    material = Material(Path(folder), Path(pairs.pop("streams")) if "streams" in pairs else None)
    settings = replace(JointSettings(), **{n: type(getattr(JointSettings, n))(value) for n, value in pairs.items()})
    if task in ("tune", "calibrate"):
        {"tune": tune, "calibrate": calibrate}[task](material, settings)
    for name, change in ABLATIONS.items() if task == "ablate" else [("everything", {})] * (task == "score"):
        print(f"{name:14}", material.report(material.run(replace(settings, **change))[0]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
