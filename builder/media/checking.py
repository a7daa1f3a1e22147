"""Checking that the user's media are the recordings that a release was timed on."""

import contextlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from childes_aligned.builder.audio.recording import MAX_OVERRUN_MS, Recording, another_edit
from childes_aligned.builder.media import fingerprint
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, MediaError, clock
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.statuses import MediaStatus
from childes_aligned.metadata.storage.digests import digest, file_state
from childes_aligned.metadata.storage.files import write_text
from childes_aligned.metadata.storage.paths import cache_folder
from childes_aligned.metadata.version import __version__

LENGTH_TOLERANCE_MS = 300  # encoders pad both ends


@dataclass(frozen=True)
class Media:
    """A recording's file, and what is known of it."""

    recording_id: str
    status: MediaStatus
    path: Path | None = None
    detail: str = ""
    offset_ms: float = 0  # how much later this file has each sound than the release says
    duration_ms: int | None = None  # of the recording that the release was timed on
    fingerprint: bytes | None = None
    clip_prints: bytes | None = field(default=None, repr=False)
    needed_ms: int = 0  # where the last clip ends
    corpus: str = ""

    @property
    def usable(self) -> bool:
        return self.status.is_usable

    def __str__(self) -> str:
        return f"{self.recording_id}: {self.status}" + (f": {self.detail}" if self.detail else "")

    def failed(self, error: ChildesAlignedError) -> "Media":
        """Only a MediaError is the file's fault."""
        if isinstance(error, MediaError):
            return replace(self, status=error.status, detail=str(error))
        status = MediaStatus.DEFECT if isinstance(error, DefectError) else MediaStatus.FAILED
        return replace(self, status=status, detail=str(error))

    @property
    def state(self) -> str:
        """Changes whenever the clips of this recording could."""
        assert self.path is not None
        return digest(__version__, file_state(self.path), self.duration_ms, self.fingerprint, self.clip_prints)

    def open(self) -> Recording:
        """The recording on the release's clock. It is checked first, unless it has been."""
        checked = inspect(self) if self.status == MediaStatus.FOUND else self
        if not checked.usable or checked.path is None:
            raise MediaError(checked.detail, checked.status)
        return Recording(checked.path, checked.offset_ms, checked.clip_prints or b"")


def find_media(release: Release, clips: pa.Table, root: MediaRoot) -> list[Media]:
    """The file of each recording that these clips need, without decoding any."""
    ends = clips.group_by("recording_id").aggregate([("end_ms", "max")])
    needed = dict(zip(ends["recording_id"].to_pylist(), ends["end_ms_max"].to_pylist(), strict=True))
    found = []
    for row in release.recordings.select(["recording_id", "duration_ms", "fingerprint", "clip_prints"]).to_pylist():
        if (name := row["recording_id"]) in needed:
            media = Media(status=MediaStatus.FOUND, needed_ms=needed[name], corpus=release.places[name].corpus, **row)
            try:
                found.append(replace(media, path=root.find(release.places[name])))
            except MediaError as error:
                found.append(media.failed(error))
    return found


def inspect_all(
    media: Sequence[Media], workers: Workers, spans: Mapping[str, Sequence[Span]] | None = None
) -> list[Media]:
    """Check each file that was found. Given the `spans` of each recording's clips, cut those too."""
    results = {item.recording_id: item for item in media}
    pending = []
    for item in longest_first([item for item in media if item.status == MediaStatus.FOUND]):
        if spans is None and (known := _recall(item)):
            results[item.recording_id] = known
        else:
            pending.append((item, spans[item.recording_id] if spans else ()))
    workload = workload_of(item for item, _ in pending)
    for (item, _), outcome in run_each(_inspect_and_cut, pending, workers, workload, label="Checking media"):
        results[item.recording_id] = outcome if isinstance(outcome, Media) else item.failed(outcome)
    return list(results.values())


def longest_first(media: Sequence[Media]) -> list[Media]:
    return sorted(media, key=lambda item: (-item.needed_ms, item.recording_id))


def workload_of(media: Iterable[Media]) -> Workload:
    return Workload([item.path for item in media if item.path])


def inspect(media: Media) -> Media:
    """Compare a found file with the release. A pass is remembered until the file changes."""
    if known := _recall(media):
        return known
    assert media.path is not None
    memo = _memo(media)
    try:
        with Recording(media.path) as recording:
            offset_ms = _compare(media, recording)
    except MediaError as error:
        return media.failed(error)
    with contextlib.suppress(OSError):  # a full or read-only cache only costs time
        write_text(memo, json.dumps(offset_ms))
    return _passed(media, offset_ms)


def _inspect_and_cut(task: tuple[Media, Sequence[Span]]) -> Media:
    """A blank clip does not end the cutting, since a later one may show that the whole file is wrong."""
    found, spans = task
    media = inspect(found)
    if not spans:
        return media
    blanks = []
    with media.open() as recording:
        for span in spans:
            try:
                recording.clip(span)
            except MediaError as error:
                if error.status != MediaStatus.BLANK:
                    raise
                blanks.append(error)
    if len(blanks) > 1:
        return replace(media, status=MediaStatus.BLANK, detail=f"{len(blanks)} clips have no sound. {blanks[0]}")
    return media.failed(blanks[0]) if blanks else media


def _memo(media: Media) -> Path:
    return cache_folder("checked") / digest(media.state, 0 if media.duration_ms else media.needed_ms)


def _recall(media: Media) -> Media | None:
    try:
        return _passed(media, json.loads(_memo(media).read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return None


def _passed(media: Media, offset_ms: float) -> Media:
    detail = f"this copy has each sound {abs(offset_ms):g} ms {'later' if offset_ms > 0 else 'earlier'}; corrected"
    status = MediaStatus.OK if media.fingerprint else MediaStatus.UNVERIFIED
    return replace(media, status=status, offset_ms=offset_ms, detail=detail if offset_ms else "")


def _compare(media: Media, recording: Recording) -> float:
    """The file's offset from the release's clock, if it is the same recording."""
    length = recording.duration_ms
    expected = media.duration_ms
    found = fingerprint.match(recording, media.fingerprint or b"")
    shortest = expected - LENGTH_TOLERANCE_MS if expected else media.needed_ms - MAX_OVERRUN_MS
    if found.mismatch_ms is not None:
        offset_ms = fingerprint.shifted_by(recording, media.fingerprint or b"", length - (expected or length))
        if offset_ms is not None:
            return offset_ms
        problem = f"it sounds different at {clock(found.mismatch_ms)}"
    elif length < shortest:
        raise MediaError(
            f"{media.path} is truncated: it ends at {clock(length)}, not {clock(expected or media.needed_ms)}. "
            "Download it again.",
            MediaStatus.TRUNCATED,
        )
    elif expected and length > expected + LENGTH_TOLERANCE_MS:
        problem = f"it lasts {clock(length)}, not {clock(expected)}"
    else:
        return found.offset_ms
    raise another_edit(media.path, problem)
