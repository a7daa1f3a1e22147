"""`keywords`: a release of the target children saying given words."""

from collections.abc import Sequence

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.curation.clips.keyword_clips import WINDOWS, KeywordFinder, fold
from childes_aligned.curation.recognisers.capacity import pool_for
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.assembly import assemble
from childes_aligned.curation.release.destination import Destination
from childes_aligned.curation.release.faults import failure
from childes_aligned.curation.release.runner import sort_out
from childes_aligned.curation.release.tasks import jobs_for_transcripts
from childes_aligned.metadata.errors import ChildesAlignedError, UsageError
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import WORK, locked
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.storage.sources import find_sources
from childes_aligned.metadata.transcripts.chat import recording_id_of
from childes_aligned.metadata.transcripts.chat_lines import spoken_words


def keywords(
    transcripts: StrPath,
    words: Sequence[str],
    out: StrPath,
    *,
    media_root: StrPath | None = None,
    window: str | None = None,
    window_ms: int = 1000,
    times: StrPath | None = None,
    model: str | None = None,
    previous: StrPath | None = None,
    children: StrPath | None = None,
    version: str | None = None,
    jobs: int | None = None,
) -> Release:
    """Find words or phrases in the target children's lines, in any language, whatever their case and accents.

    `window` is the whole "utterance", its "last-second", or `window_ms` centred on the "word". The last needs word
    times, from a curated release (`times`) or from a recogniser (`model`), and is the default when there are some.
    """
    labels = {
        tuple(map(fold, spoken_words(word))): word.strip() for word in ([words] if isinstance(words, str) else words)
    }
    window = window or ("word" if times or model else "utterance")
    if not labels or () in labels or window not in WINDOWS or window_ms < 1:
        raise UsageError(f"Give at least one word, a window out of {', '.join(WINDOWS)}, and a length above 0.")
    if (window == "word" and not (times or model)) or (model and not media_root):
        raise UsageError("Word windows need --times with a curated release, or --model with --media-root.")
    destination = Destination.of(out, version, previous, children)
    if not (sources := find_sources(user_path(transcripts), [".cha"])):
        raise UsageError(f"{transcripts} holds no transcript (.cha).")
    root = None if media_root is None else MediaRoot(media_root)
    recogniser = Model.named(model) if model and window == "word" else None
    store = StreamStore(absolute(destination.folder) / WORK / "streams")
    finder = KeywordFinder(
        labels, window, window_ms, root, open_release(times).folder if times else None, recogniser, store
    )
    pool = pool_for(Workers(jobs), [recogniser]) if recogniser else jobs_for_transcripts(sources, root, jobs)
    with locked(destination.folder):
        done = run_each(finder.result, sources, jobs=pool, label="Searching", batch=1 if recogniser else 20)
        outcomes = [failure(recording_id_of(s), r) if isinstance(r, ChildesAlignedError) else r for s, r in done if r]
        parameters = {"words": list(labels.values()), "window": window, "window_ms": window_ms}
        models = (
            {recogniser.name: {"source": recogniser.public_source, "revision": recogniser.revision}}
            if recogniser
            else {}
        )
        return assemble(
            *sort_out(outcomes), destination, {"method": "keywords", "parameters": parameters, "models": models}
        )
