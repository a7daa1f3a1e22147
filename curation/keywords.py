"""`keywords`: a release of the target children saying given words."""

from collections.abc import Sequence
from dataclasses import replace

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.builder.parallel.workers import Workers, Workload
from childes_aligned.curation.clips.keyword_clips import KeywordFinder
from childes_aligned.curation.clips.keyword_windows import WindowKind, folded
from childes_aligned.curation.recognisers.capacity import workers_for
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.store import StreamStore
from childes_aligned.curation.release.destination import Destination, Kind
from childes_aligned.curation.release.runner import TRANSCRIPTS_PER_BATCH, ReleaseJob
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.release.info import ReleaseInfo
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import WORK
from childes_aligned.metadata.storage.paths import StrPath, absolute, user_path
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.formats import find_transcripts
from childes_aligned.metadata.transcripts.selection import Selection

_WINDOW_MS = 1000


def keywords(
    transcripts: StrPath,
    words: Sequence[str],
    out: StrPath,
    *,
    media_root: StrPath | None = None,
    window: str | None = None,
    window_ms: int | None = None,
    times: StrPath | None = None,
    model: str | None = None,
    previous: StrPath | None = None,
    fresh: bool = False,
    children: StrPath | None = None,
    version: str | None = None,
    jobs: int | None = None,
) -> Release:
    """Find words or phrases in the target children's lines, in any language, whatever their case and accents.

    `window` is the whole "utterance", its "last-second", or `window_ms` centred on the "word". The last needs word
    times, from a curated release (`times`) or from a recogniser (`model`), and is the default when there are some.
    """
    phrases = [words] if isinstance(words, str) else words
    labels = {folded(speech_of(phrase).words): phrase.strip() for phrase in phrases}
    destination = Destination.of(out, Kind.KEYWORDS, previous=previous, fresh=fresh, version=version, children=children)
    given = {"keywords.window": window, "keywords.window_ms": window_ms}
    chosen = {**destination.choices.settings, **{name: value for name, value in given.items() if value is not None}}
    has_word_times = bool(times or model)
    window = str(chosen.get("keywords.window") or (WindowKind.WORD if has_word_times else WindowKind.UTTERANCE))
    window_ms = int(chosen.get("keywords.window_ms", _WINDOW_MS) or 0)
    if not labels or () in labels or window not in list(WindowKind) or window_ms < 1:
        raise UsageError(f"Give at least one word, a window out of {', '.join(WindowKind)}, and a length above 0.")
    if (window == WindowKind.WORD and not has_word_times) or (model and not media_root):
        raise UsageError("Word windows need --times with a curated release, or --model with --media-root.")
    sources = find_transcripts(user_path(transcripts))
    if not sources:
        raise UsageError(f"{transcripts} holds no transcript.")
    root = None if media_root is None else MediaRoot(media_root)
    models = [Model.named(model)] if model and window == WindowKind.WORD else []
    finder = KeywordFinder(
        labels=labels,
        window=WindowKind(window),
        window_ms=window_ms,
        selection=Selection(),
        root=root,
        times=open_release(times).folder if times else None,
        model=models[0] if models else None,
        store=StreamStore(absolute(destination.folder) / WORK / "streams"),
    )
    parameters = {"words": list(labels.values()), "window": window, "window_ms": window_ms}
    choices = replace(destination.choices, settings=chosen)
    job = ReleaseJob(
        label="Searching",
        items=sources,
        work=finder.work,
        info=lambda: ReleaseInfo(
            "keywords", parameters, {model.name: model.record for model in models}, choices=choices
        ),
        workload=Workload(root.files if root else (), len(sources), runs_models=bool(models)),
        batch=1 if models else TRANSCRIPTS_PER_BATCH,
    )
    return job.run(destination, workers_for(models, Workers(jobs))).release
