"""What a curated release shows beyond its boundary scores: python -m benchmarks.decoder_checks RELEASE [TRUTH [PLOT]]

With true times: other speakers in the clips, and how well confidence ranks and predicts. Without: each line that lies
over a second from its own bullet.
"""

import sys
from pathlib import Path

import numpy as np

from childes_aligned import Release
from childes_aligned.curation.evaluation.boundaries import child_lines, is_exact, read_truth
from childes_aligned.metadata.records import Span


def against_bullets(release: Release) -> None:
    rows = [row for row in release.utterances.to_pylist() if row["bullet_start_ms"] is not None]
    timed = [row for row in rows if row["start_ms"] is not None]
    for row in timed:
        start, end = row["start_ms"] - row["bullet_start_ms"], row["end_ms"] - row["bullet_end_ms"]
        if max(abs(start), abs(end)) > 1000:
            print(
                row["recording_id"],
                row["utterance_index"],
                f"{start:+} {end:+}",
                f"{row['confidence']:.2f}",
                row["text"][:60],
            )
    print(f"{len(timed)} of {len(rows)} lines with bullets were timed")


def against_truth(release: Release, path: Path, plot: Path | None = None) -> None:
    truth, clips = read_truth(path), release.clips.to_pylist()
    others = [row for row in truth if row.speaker != "CHI" and row.span]
    mixed = [
        clip
        for clip in clips
        if sum(
            Span(clip["start_ms"], clip["end_ms"]).overlap_ms(o.span)
            for o in others
            if o.recording_id == clip["recording_id"]
        )
        > 200
    ]
    print(
        f"{len(mixed)} of {len(clips)} clips hold over 200 ms of another speaker; {sum(not c['overlap'] for c in mixed)} are unmarked"
    )
    found = {(row["recording_id"], row["utterance_index"]): row for row in release.utterances.to_pylist()}
    pairs = [(found[line[:2]], line.span) for line in child_lines(truth) if found[line[:2]]["start_ms"] is not None]
    pairs.sort(key=lambda pair: -pair[0]["confidence"])
    inexact = np.array([not is_exact(Span(row["start_ms"], row["end_ms"]), true) for row, true in pairs])
    print(
        f"inexact: {inexact[: len(pairs) // 2].mean():.1%} of the surer half, {inexact[len(pairs) // 2 :].mean():.1%} of the rest"
    )
    sureness = np.array([row["confidence"] for row, _ in pairs])
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)):
        own = (sureness >= low) & (sureness < high)
        print(
            f"{own.sum()} lines of mean confidence {sureness[own].mean():.2f} are {1 - inexact[own].mean():.0%} exact"
        )
    if plot:
        import matplotlib.pyplot as plt

        errors = [(abs(row["start_ms"] - true[0]) + abs(row["end_ms"] - true[1])) / 2 for row, true in pairs if true]
        figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
        for axis, values, label in zip(
            axes, (errors, 100 * inexact), ("mean edge error, ms", "inexact lines, %"), strict=True
        ):
            counts = np.arange(1, len(values) + 1)
            axis.plot(100 * counts[9:] / len(child_lines(truth)), (np.cumsum(values) / counts)[9:])
            axis.set(xlabel="lines kept, surest first, %", ylabel=label, ylim=(0, None))
        figure.savefig(plot, dpi=100)


if __name__ == "__main__":
    (against_truth if sys.argv[2:] else against_bullets)(Release(sys.argv[1]), *map(Path, sys.argv[2:]))
