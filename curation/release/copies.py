"""Finding recordings that are copies of each other."""

from collections.abc import Iterator, Sequence

from childes_aligned.builder.media.checking import LENGTH_TOLERANCE_MS
from childes_aligned.builder.media.fingerprint import same_recording
from childes_aligned.curation.release.results import Result


def copies_among(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    """A shared name for recordings whose audio is the same, even if it is encoded twice."""
    known = sorted(
        (r.duration_ms, r.place.recording_id, r.fingerprint) for r in results if r.duration_ms and r.fingerprint
    )
    originals: list[tuple[int, str, bytes]] = []
    for duration, name, fingerprint in known:
        originals = [entry for entry in originals if duration - entry[0] <= LENGTH_TOLERANCE_MS]
        first = next((other for _, other, theirs in originals if same_recording(fingerprint, theirs)), None)
        if first is None:
            originals.append((duration, name, fingerprint))
        yield name, f"audio {first or name}"
