"""`evaluate`: releases side by side, overall and by age, corpus and utterance length."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import in_order, of_configs
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.evaluation.boundaries import Boundaries, Truth, child_lines, read_truth, score, spans_of
from childes_aligned.curation.evaluation.judging import judged
from childes_aligned.curation.evaluation.metric import bounded_wer
from childes_aligned.curation.evaluation.text_table import text_table
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.word_errors import count_errors
from childes_aligned.metadata.children.ages import age_band
from childes_aligned.metadata.errors import UsageError, warn
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path
from childes_aligned.metadata.transcripts.chat_lines import spoken_words

GROUPINGS = ("age", "corpus", "length")


class Row(NamedTuple):
    release: str
    by: str  # "all", or one of GROUPINGS
    group: str
    clips: int
    hours: float
    bounded_wer_pct: float | None
    boundaries: Boundaries | None


@dataclass(frozen=True)
class Evaluation:
    rows: list[Row]
    judge: str | None

    def __str__(self) -> str:
        lines = [f"Bounded WER is that of {self.judge} on the cut clips."] * bool(self.judge)
        for by in ("all", *GROUPINGS):
            header = [
                "Release",
                *[by.title()] * (by != "all"),
                "Clips",
                "Hours",
                "Bounded WER %",
                "Kept % / exact % / wrong % / error ms",
            ]
            cells = [
                [
                    r.release,
                    *[r.group] * (by != "all"),
                    f"{r.clips:,}",
                    f"{r.hours:.3f}",
                    _figure(r.bounded_wer_pct),
                    str(r.boundaries or ""),
                ]
                for r in sorted(
                    (r for r in self.rows if r.by == by), key=lambda r: (not r.group.startswith("under"), r.group)
                )
            ]
            lines += ["", text_table(header, cells)]
        return "\n".join(lines).strip()


def evaluate(
    releases: Sequence[StrPath] | Mapping[str, StrPath | Release],
    *,
    media_root: StrPath | None = None,
    truth: StrPath | None = None,
    judge: str = "granite",
    config: str = "general",
    skip_missing: bool = False,
    jobs: int | None = None,
) -> Evaluation:
    """Hours; with `media_root`, the bounded WER of `judge` on the clips; and with `truth`, the boundary error."""
    named = releases if isinstance(releases, Mapping) else {str(release): release for release in releases}
    opened = {name: open_release(release) for name, release in named.items()}
    lines = child_lines(read_truth(user_path(truth))) if truth else []
    model = Model.named(judge) if media_root else None
    ages = {
        r["recording_id"]: age_band(r["age_months"])
        for release in opened.values()
        for r in release.clips.group_by(["recording_id", "age_months"]).aggregate([]).to_pylist()
    }
    rows: list[Row] = []
    for name, release in opened.items():
        if truth and not {line.recording_id for line in lines} & set(release.places):
            raise UsageError(f"{truth} has no child's line of any recording in {name}. Are the ids from the same root?")
        if model and model.name in release.info.get("models", ()):
            warn(f"{model.name} took part in making {name}, so it will flatter it. Choose a judge that did not.")
        clips = in_order(of_configs(release.clips, [config])) if release.configs else release.clips
        heard: dict[tuple[str, Span], str] = {}
        if model and media_root and len(clips):
            clips, heard = judged(release, clips, MediaRoot(media_root), model, skip_missing, jobs)
        rows += _rows(name, release, clips, heard, lines, ages)
    return Evaluation(rows, model.source if model else None)


def _rows(
    name: str,
    release: Release,
    clips: pa.Table,
    heard: Mapping[tuple[str, Span], str],
    truth: Sequence[Truth],
    ages: Mapping[str, str],
) -> Iterator[Row]:
    groups: dict[tuple[str, str], tuple[list[Any], list[Truth]]] = defaultdict(lambda: ([], []))
    groups["all", ""] = ([], [])
    for clip in clips.select(["recording_id", "start_ms", "end_ms", "text", "corpus", "age_months"]).to_pylist():
        span, words = Span(clip["start_ms"], clip["end_ms"]), spoken_words(clip["text"])
        text = heard.get((clip["recording_id"], span))
        # A clip with unintelligible speech has no reference to be scored against.
        errors = None if text is None or "xxx" in words else count_errors(" ".join(words), text)
        for key in _keys(age_band(clip["age_months"]), clip["corpus"], len(words)):
            groups[key][0].append((span.duration_ms, errors))
    found = spans_of(release) if truth else {}
    if truth:
        said = release.utterances.filter(pc.field("recording_id").isin({line.recording_id for line in truth}))
        texts = {
            (r["recording_id"], r["utterance_index"]): r["text"]
            for r in said.select(["recording_id", "utterance_index", "text"]).to_pylist()
        }
        for line in truth:
            corpus = place.corpus if (place := release.places.get(line.recording_id)) else "unknown"
            for key in _keys(
                ages.get(line.recording_id, "unknown"), corpus, len(spoken_words(texts.get(line[:2], "")))
            ):
                groups[key][1].append(line)
    for (by, group), (own, lines) in groups.items():
        wer = bounded_wer(errors for _, errors in own if errors)
        hours = sum(ms for ms, _ in own) / 3_600_000
        yield Row(
            name, by, group, len(own), hours, None if wer is None else 100 * wer, score(found, lines) if lines else None
        )


def _keys(band: str, corpus: str, words: int) -> list[tuple[str, str]]:
    length = "1 word" if words < 2 else "2 to 3" if words < 4 else "4 to 7" if words < 8 else "8 or more"
    return [("all", ""), *zip(GROUPINGS, (band, corpus, length), strict=True)]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"
