"""`check`: the state of the media of every recording in a release."""

from collections.abc import Sequence

from childes_aligned.builder.clips.filters import Filters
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
    corpora: Sequence[str] | str | None = None,
    decode: bool = False,
    jobs: int | None = None,
    revision: str | None = None,
    token: str | None = None,
) -> list[Media]:
    """The state of each recording's media, in all the `corpora` or some. With `decode`, every clip is also cut."""
    opened = open_release(release, revision, token)
    clips = opened.clips if corpora is None else Filters(corpora).apply(opened.clips)
    media = find_media(opened, clips, MediaRoot(media_root))
    return inspect_all(media, Workers(jobs), spans_by_recording(clips) if decode else None)
