"""`verify`: a sample of built or published clips against fresh cuts from the user's media."""

import contextlib
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from childes_aligned.builder.audio.correlation import PER_MS, best_match, narrow
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.clips.cutting import cut
from childes_aligned.builder.clips.random_access import Example
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.hf.loading import open_clips
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import MediaError, ReleaseError
from childes_aligned.metadata.ranges import NOT_NEGATIVE, POSITIVE
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.paths import StrPath

_REACH_MS = 10_000
_SAME_SOUND = 0.8
_IN_PLACE_MS = 1


class Comparison(NamedTuple):
    clip_id: str
    identical: bool
    lag_ms: float  # how much later the user's copy has the clip
    correlation: float


class Likeness(StrEnum):
    """How the user's copy of a recording compares with the one that the clips were cut from."""

    IDENTICAL = "identical"
    RE_ENCODED = "re-encoded"
    SHIFTED = "shifted"
    REPLACED = "replaced"


_PASSING = (Likeness.IDENTICAL, Likeness.RE_ENCODED, Likeness.SHIFTED)


class Verdict(NamedTuple):
    recording_id: str
    status: Likeness | MediaStatus
    clips: Sequence[Comparison] = ()
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.recording_id}: {self.status}: {self.detail or _figures(self.clips)}"


@dataclass(frozen=True)
class Verification:
    recordings: list[Verdict]

    @property
    def passed(self) -> bool:
        return all(verdict.status in _PASSING for verdict in self.recordings)

    def __str__(self) -> str:
        counts = Counter(verdict.status for verdict in self.recordings).most_common()
        lines = [str(verdict) for verdict in self.recordings if verdict.status != Likeness.IDENTICAL]
        lines.append(f"{len(self.recordings)} recordings: {', '.join(f'{count} {status}' for status, count in counts)}")
        if clips := [clip for verdict in self.recordings for clip in verdict.clips]:
            lines.append(_figures(clips))
        return "\n".join(lines)


def verify(
    clips: StrPath,
    media_root: StrPath,
    *,
    config: str = "general",
    sample: int = 200,
    seed: int = 0,
    revision: str | None = None,
    token: str | None = None,
) -> Verification:
    """`clips` is what `rebuild` wrote as Arrow, or a Hub repository with audio."""
    POSITIVE.check("sample", sample, whole=True)
    NOT_NEGATIVE.check("seed", seed, whole=True)
    root, built = MediaRoot(media_root), open_clips(clips, config, split="all", revision=revision, token=token)
    try:
        places = open_release(clips, revision, token).places
    except ReleaseError:  # what rebuild writes has only the clips
        places = {}
    chosen = defaultdict(list)
    for index in sorted(np.random.default_rng(seed).permutation(len(built))[:sample].tolist()):
        chosen[built.table["recording_id"][index].as_py()].append(index)
    verdicts = []
    for name, indices in chosen.items():
        rows = [built[index] for index in indices]
        try:
            place = places.get(name) or place_of(name, declared=rows[0]["corpus"])
            verdicts.append(_verdict(name, root.find(place), rows))
        except MediaError as error:
            verdicts.append(Verdict(name, error.status, detail=str(error)))
    return Verification(verdicts)


def _verdict(name: str, path: Path, rows: Sequence[Example]) -> Verdict:
    with Recording(path) as recording:
        clips = [_compare(recording, row) for row in rows]
    lags = [clip.lag_ms for clip in clips]
    if all(clip.identical for clip in clips):
        return Verdict(name, Likeness.IDENTICAL, clips)
    if min(clip.correlation for clip in clips) < _SAME_SOUND or max(lags) - min(lags) > 2 * _IN_PLACE_MS:
        return Verdict(name, Likeness.REPLACED, clips)
    in_place = abs(statistics.median(lags)) <= _IN_PLACE_MS
    return Verdict(name, Likeness.RE_ENCODED if in_place else Likeness.SHIFTED, clips)


def _compare(recording: Recording, row: Example) -> Comparison:
    span, samples, rate = Span(row["start_ms"], row["end_ms"]), row["audio"]["array"], row["audio"]["sampling_rate"]
    with contextlib.suppress(MediaError):  # too short or blank here: the search below says what is there instead
        if np.array_equal(cut(recording, span, rate), samples):
            return Comparison(row["clip_id"], True, 0.0, 1.0)
    around = recording.read(Span(span.start_ms - _REACH_MS, span.end_ms + _REACH_MS), exact=False)
    at, correlation = best_match(narrow(samples, rate), narrow(around))
    return Comparison(row["clip_id"], False, at / PER_MS - _REACH_MS, correlation)


def _figures(clips: Sequence[Comparison]) -> str:
    lags, correlations = [clip.lag_ms for clip in clips], [clip.correlation for clip in clips]
    return (
        f"{len(clips)} clips, lag {min(lags):g} to {max(lags):g} ms, "
        f"correlation {statistics.median(correlations):.3f} (median) and {min(correlations):.3f} (least)"
    )
