"""`check`: the state of the media of every recording in a release."""

from childes_aligned.builder.clips.tables import spans_by_recording
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.checking import Media, find_media, inspect_all
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath


def check(
    release: StrPath | Release,
    media_root: StrPath,
    *,
    decode: bool = False,
    jobs: int | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> list[Media]:
    """The state of each recording's media. With `decode`, every clip is also cut, and thrown away."""
    opened = open_release(release, revision, token)
    media = find_media(opened, opened.clips, MediaRoot(media_root))
    return inspect_all(media, Workers(jobs), spans_by_recording(opened.clips) if decode else None)
