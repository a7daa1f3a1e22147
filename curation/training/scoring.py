"""WER before and after fine-tuning, on the release's unseen children and on outside test sets."""

from collections.abc import Mapping, Sequence
from itertools import groupby, tee
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import datasets
import numpy as np

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.hf.feature import ClipAudio
from childes_aligned.curation.recognisers.listening import clip_texts
from childes_aligned.curation.recognisers.registry import Model
from childes_aligned.curation.recognisers.word_errors import Errors, count_errors
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import DEFAULT_LANGUAGE, language_named
from childes_aligned.metadata.records import SAMPLE_RATE, Span
from childes_aligned.metadata.storage.paths import user_path
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import read_rows

_RESAMPLES = 2000
_LEAST_SPEAKERS = 5
_COLUMNS = {
    "audio": ("audiofilepath", "filename", "audio", "path", "file"),
    "text": ("text", "transcript", "transcription", "sentence"),
    "child_id": ("childid", "speakerid", "speaker"),
    "offset": ("offset",),
    "duration": ("duration",),
}
TestSet = Sequence[Mapping[str, Any]]


class TestResult(TypedDict):
    clips: int
    wer_before_pct: float
    wer_after_pct: float
    reduction_pct: float
    reduction_95_pct: list[float]  # the two ends of the interval
    resampled: str  # such as "5 children"


class Heard(NamedTuple):
    speaker: str | None
    errors: Errors


class Manifest(Sequence[Mapping[str, Any]]):
    """A table of audio paths and text, such as a NeMo manifest. Paths are relative to it."""

    def __init__(self, path: Path) -> None:
        source = Source.of(path, f"{path.name}l" if path.suffix == ".json" else None)
        self._rows = [row for _, row in read_rows(source, _COLUMNS, [["audio"], ["text"]]).rows]
        self._path = path
        if absent := [row["audio"] for row in self._rows if not (path.parent / row["audio"]).is_file()]:
            raise InputError(f"{path} lists {len(absent)} audio files that are not there, such as {absent[0]}.")

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        row = self._rows[index]
        with Recording(self._path.parent / row["audio"]) as recording:
            try:
                start = round(1000 * float(row.get("offset") or 0))
                length = round(1000 * float(row["duration"])) if row.get("offset") else recording.duration_ms
            except (ValueError, KeyError, OverflowError):
                raise InputError(f"{self._path}: {row['audio']} needs an offset and a duration in seconds.") from None
            return {
                **row,
                "audio": {"array": recording.read(Span(start, start + length)), "sampling_rate": SAMPLE_RATE},
            }


def open_test_set(source: str | Path | TestSet) -> TestSet:
    """A manifest, a dataset, or the name or folder of one whose test split has `audio` and `text`."""
    if isinstance(source, str | Path) and user_path(source).is_file():
        return Manifest(user_path(source))
    try:
        rows: Any = (
            datasets.load_dataset(str(user_path(source)), split="test") if isinstance(source, str | Path) else source
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{source} is neither a manifest nor a dataset with a test split: {error}") from error
    if isinstance(rows, datasets.Dataset):
        text = next((name for name in _COLUMNS["text"] if name in rows.column_names), None)
        if text is None or "audio" not in rows.column_names:
            raise InputError(f"{source} needs the columns audio and text, and has {rows.column_names}.")
        rows = (rows if text == "text" else rows.rename_column(text, "text")).cast_column(
            "audio", ClipAudio(SAMPLE_RATE)
        )
    test_set: TestSet = rows
    return test_set


def listen(model: Model, rows: TestSet) -> list[Heard]:
    """Each row is heard in its `language`, or in English if it has none."""
    heard = []
    for code, own in groupby(rows, lambda row: row.get("language") or DEFAULT_LANGUAGE.code):
        language = language_named(code)
        labels, audio = tee(own)
        texts = clip_texts(model.hearing(language), (row["audio"]["array"] for row in audio))
        for text, row in zip(texts, labels, strict=True):
            heard.append(Heard(row.get("child_id"), count_errors(row["text"], text, language)))
    return heard


def compare(before: Sequence[Heard], after: Sequence[Heard], seed: int = 0) -> TestResult:
    """With a 95% bootstrap interval that resamples children, or clips where there are too few children for that."""
    speakers = [row.speaker or "" for row in before]
    by_child = len(set(speakers)) >= _LEAST_SPEAKERS
    groups = np.unique(speakers, return_inverse=True)[1] if by_child else np.arange(len(before))
    words = np.bincount(groups, [row.errors.words for row in before])
    old = np.bincount(groups, [row.errors.total for row in before])
    new = np.bincount(groups, [row.errors.total for row in after])
    random = np.random.default_rng(seed)
    draws = (random.integers(len(words), size=len(words)) for _ in range(_RESAMPLES))
    reductions = [1 - new[draw].sum() / old[draw].sum() if old[draw].sum() else 0 for draw in draws]
    return {
        "clips": len(before),
        "wer_before_pct": round(100 * old.sum() / max(words.sum(), 1), 2),
        "wer_after_pct": round(100 * new.sum() / max(words.sum(), 1), 2),
        "reduction_pct": round(100 * (1 - new.sum() / old.sum()), 2) if old.sum() else 0.0,
        "reduction_95_pct": np.round(100 * np.percentile(reductions, [2.5, 97.5]), 2).tolist(),
        "resampled": f"{len(words)} {'children' if by_child else 'clips'}",
    }
