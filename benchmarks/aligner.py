"""Check the joint aligner on a set with true times: python -m benchmarks.aligner CHECK SET WORK

SET holds `transcripts`, `media` and `truth.tsv`. WORK keeps its release and streams between checks. The checks are:

    scores    the cost and the accuracy of a default curation, from audio (WORK must be new)
    curve     kept against wrong, as `joint.max_risk` changes
    parts     the accuracy without each part of the aligner
    excerpts  the accuracy on six lines at a time, without bullets
    changes   how many lines move when the gain, the encoding or the lead-in changes (needs no truth.tsv)
"""

import csv
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import measure
from childes_aligned import JointSettings, Release, curate
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.lines import Line, lines_of
from childes_aligned.curation.align.joint.placing import Place, kept_lines, place_lines
from childes_aligned.curation.align.joint.scorer import Weights, load_weights
from childes_aligned.curation.align.joint.transitions import Transition
from childes_aligned.curation.recognisers.acoustics import frames
from childes_aligned.curation.recognisers.ctm import read_ctm
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.curation.recognisers.store import stored_activity, stored_tokens
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.chat import read_chat

EXACT_MS = 250
CLEAR_OVERLAP = 0.3  # the share of a line that others talk over
EXCERPT_LINES = 6
LEAD_IN_MS = 1370
CHANGES = {
    "gain": (".flac", ["-af", "volume=-18dB"], 0),
    "encoding": (".mp3", ["-ar", "22050", "-b:a", "48k"], 0),
    "lead-in": (".flac", ["-af", f"adelay={LEAD_IN_MS}:all=1"], LEAD_IN_MS),
}
Key = tuple[str, int]


class Found(NamedTuple):
    start_ms: int
    end_ms: int
    confidence: float


class Case(NamedTuple):
    name: str
    lines: dict[int, Line]
    evidence: Evidence


def scored_lines(folder: Path) -> list[dict[str, str]]:
    """Those with an intelligible word: the child's, if the set has a child."""
    with (folder / "truth.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["words"] != "0"]
    return [row for row in rows if row["speaker"] == "CHI"] or rows


def key_of(row: dict[str, str]) -> Key:
    return row["recording_id"], int(row["utterance_index"])


def figures(found: dict[Key, Found], truth: list[dict[str, str]]) -> str:
    """Where the truth has both a transcriber's edge and a word's, any edge between the two is right."""
    spoken = sum(bool(row["start_ms"]) for row in truth)
    timed = [(found[key_of(row)], row) for row in truth if key_of(row) in found]
    misses = []
    right = 0
    for line, row in timed:
        if row["start_ms"]:
            start = np.clip(
                line.start_ms, *sorted([int(row["start_ms"]), int(row.get("first_word_ms") or row["start_ms"])])
            )
            end = np.clip(line.end_ms, *sorted([int(row["end_ms"]), int(row.get("last_word_ms") or row["end_ms"])]))
            misses.append([abs(line.start_ms - start), abs(line.end_ms - end)])
            shared = min(line.end_ms, end) - max(line.start_ms, start)
            right += 2 * shared >= max(line.end_ms, end) - min(line.start_ms, start)
    if not misses:
        return "no line kept"
    exact = np.sum(np.max(misses, axis=1) <= EXACT_MS)
    overclaim = np.mean([line.confidence for line, _ in timed]) - exact / len(timed)
    return (
        f"kept {len(misses) / spoken:6.1%}  exact {exact / spoken:6.1%}  wrong {1 - right / len(timed):5.1%}  "
        f"error {np.mean(misses):4.0f} ms  overclaim {100 * overclaim:+5.1f}"
    )


def found_in(release: Release) -> dict[Key, Found]:
    rows = [row for row in release.utterances.to_pylist() if row["start_ms"] is not None]
    return {key_of(row): Found(row["start_ms"], row["end_ms"], row["confidence"]) for row in rows}


def scores(folder: Path, work: Path) -> None:
    code = "import sys, childes_aligned; childes_aligned.curate(*sys.argv[1:], jobs=1)"
    print(measure(sys.executable, "-c", code, folder / "transcripts", folder / "media", work))
    truth = scored_lines(folder)
    groups = {"all": truth}
    for row in truth:
        groups.setdefault(row["recording_id"].split("/")[2], []).append(row)
        if float(row.get("overlapped", 1)) < CLEAR_OVERLAP:
            groups.setdefault("clear lines", []).append(row)
    for name, rows in groups.items():
        print(f"{name:12}", figures(found_in(Release(work)), rows))


def cases(folder: Path, work: Path, with_tokens: bool = True, with_activity: bool = True) -> Iterator[Case]:
    for path in sorted((folder / "transcripts").rglob("*.cha")):
        name = path.relative_to(folder / "transcripts").with_suffix("")
        transcript = read_chat(Source.of(path))
        spelling = Spelling().for_transcript(transcript)
        stream = work / "streams" / "parakeet-ctc" / f"{name}.ctm"
        with Recording(next((folder / "media" / name.parent).glob(f"{name.name}.*"))) as recording:
            measured = frames.measure(recording.read, recording.duration_ms)
        evidence = Evidence(
            measured,
            [spelling.stream(read_ctm(stream))],
            stored_tokens(stream) if with_tokens else None,
            stored_activity(stream) if with_activity else None,
        )
        yield Case(name.as_posix(), lines_of(transcript, spelling), evidence)


def kept(case: Case, places: list[Place | None], settings: JointSettings) -> dict[Key, Found]:
    pairs = zip(case.lines, kept_lines(list(case.lines.values()), places, settings), strict=True)
    return {(case.name, index): Found(*place.span, place.confidence) for index, place in pairs if place}


def aligned(own: list[Case], weights: Weights | None = None, **options: float) -> dict[Key, Found]:
    settings = JointSettings(**options)
    found = {}
    for case in own:
        places = place_lines(list(case.lines.values()), case.evidence, weights or load_weights(), settings.passes)
        found |= kept(case, places, settings)
    return found


def curve(folder: Path, work: Path) -> None:
    own = list(cases(folder, work))
    places = [
        place_lines(list(case.lines.values()), case.evidence, load_weights(), JointSettings.passes) for case in own
    ]
    for risk in (0.05, 0.1, 0.15, 0.2, 0.3, 0.5):
        found = {}
        for case, own_places in zip(own, places, strict=True):
            found |= kept(case, own_places, JointSettings(max_risk=risk, max_adult_risk=risk))
        print(f"max_risk {risk:<5}", figures(found, scored_lines(folder)))


def with_transitions(changes: dict[Transition, float]) -> Weights:
    weights = load_weights()
    scorers = {}
    for name in ("first_pass", "later_pass"):
        transitions = getattr(weights, name).transitions.copy()
        transitions[list(changes)] = list(changes.values())
        scorers[name] = replace(getattr(weights, name), transitions=transitions)
    return replace(weights, **scorers)


def without_bullets(case: Case) -> Case:
    return case._replace(lines={index: line._replace(bullet=None) for index, line in case.lines.items()})


def parts(folder: Path, work: Path) -> None:
    """Each part is taken away from the fitted aligner. Nothing is fitted again."""
    own = list(cases(folder, work))
    in_order = with_transitions({Transition.OVERLAPS: -1000, Transition.OUT_OF_ORDER: -1000})
    free_gaps = with_transitions({kind: 0 for kind in Transition if "SKIPPED" in kind.name or "WAIT" in kind.name})
    runs = {
        "nothing": aligned(own),
        "abstention": aligned(own, min_confidence=0, max_risk=1, max_adult_risk=1),
        "speaker profiles": aligned(own, passes=1),
        "overlap": aligned(own, in_order),
        "the cost of gaps": aligned(own, free_gaps),
        "emissions": aligned(list(cases(folder, work, with_tokens=False))),
        "the segmenter": aligned(list(cases(folder, work, with_activity=False))),
        "bullets": aligned([without_bullets(case) for case in own]),
    }
    for name, found in runs.items():
        print(f"without {name:17}", figures(found, scored_lines(folder)))


def excerpts(folder: Path, work: Path) -> None:
    own = []
    for case in map(without_bullets, cases(folder, work)):
        numbered = list(case.lines.items())
        firsts = range(0, len(numbered) - EXCERPT_LINES + 1, EXCERPT_LINES)
        own += [case._replace(lines=dict(numbered[first : first + EXCERPT_LINES])) for first in firsts]
    included = {(case.name, index) for case in own for index in case.lines}
    print(
        f"{len(own)} excerpts", figures(aligned(own), [row for row in scored_lines(folder) if key_of(row) in included])
    )


def changes(folder: Path, work: Path) -> None:
    before = found_in(curate(folder / "transcripts", folder / "media", work, jobs=1))
    for name, (suffix, options, shift_ms) in CHANGES.items():
        changed = work.with_name(f"{work.name}-{name}")
        for path in (path for path in (folder / "media").rglob("*") if path.is_file()):
            copy = (changed / "media" / path.relative_to(folder / "media")).with_suffix(suffix)
            copy.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", path, "-vn", *options, copy], check=True)
        after = found_in(curate(folder / "transcripts", changed / "media", changed / "release", jobs=1))
        both = before.keys() & after.keys()
        moved = sum(
            max(abs(after[key][edge] - shift_ms - before[key][edge]) for edge in (0, 1)) > EXACT_MS for key in both
        )
        print(
            f"{name:9} {moved} of {len(both)} lines moved; {len(before) - len(both)} were lost, {len(after) - len(both)} gained"
        )


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    check = {check.__name__: check for check in (scores, curve, parts, excerpts, changes)}[sys.argv[1]]
    check(Path(sys.argv[2]), Path(sys.argv[3]))
