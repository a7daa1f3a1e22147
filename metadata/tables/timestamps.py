"""The two kinds of table that users bring: finished timestamps, and transcripts of other corpora."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.children.corpora import place_of
from childes_aligned.metadata.errors import InputError, UsageError
from childes_aligned.metadata.records import MAX_RECORDING_MS, LeftOut, Place, Span, Speaker, Transcript, Utterance
from childes_aligned.metadata.release.schema import CONFIG_NAME
from childes_aligned.metadata.storage.sources import Source, find_sources
from childes_aligned.metadata.tables.columns import TABLE_SUFFIXES, read_rows
from childes_aligned.metadata.tables.time_units import TIME_COLUMNS, read_spans

_COLUMNS = {
    "recording_id": ("recordingid", "recording", "recid", "fileid", "file", "filename", "path", "audiofilepath"),
    "text": ("text", "transcript", "transcription", "sentence", "utterance"),
    **TIME_COLUMNS,
    "config": ("config", "configname", "subset"),
    "corpus": ("corpus", "corpusname"),
    "speaker": ("speaker", "speakercode", "participant"),
    "role": ("role", "speakerrole"),
    "child_id": ("childid",),
    "child_age": ("childage", "age"),
    "age_months": ("agemonths", "childagemonths", "ageinmonths"),
    "child_sex": ("childsex", "sex", "gender", "childgender"),
    "child_group": ("childgroup", "group"),
}
_EXTENSION = re.compile(r"\.(cha|mp3|mp4|m4a|mov|wav|flac)$", re.IGNORECASE)
_SEXES = {"m": "male", "f": "female"}


@dataclass(frozen=True)
class TableOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name for a column: the file's heading
    time_unit: str | None = None  # "s" or "ms"

    def __post_init__(self) -> None:
        if self.time_unit not in (None, "s", "ms"):
            raise UsageError(f"The time unit must be 's' or 'ms', not {self.time_unit!r}.")


class TimedRow(NamedTuple):
    place: Place
    config: str
    span: Span
    text: str
    speaker: str
    child: Speaker
    child_id: str | None


def transcripts_or_tables(root: Path) -> list[Source]:
    """The CHAT files below a root or, if it has none, its tables."""
    sources = find_sources(root, (".cha", *TABLE_SUFFIXES))
    if not sources:
        raise UsageError(f"{root} holds no transcript (.cha) and no table ({', '.join(TABLE_SUFFIXES)}).")
    return [source for source in sources if source.suffix == ".cha"] or sources


def read_timestamps(source: Source, options: TableOptions) -> tuple[list[TimedRow], list[LeftOut]]:
    """The rows of a timestamps table, with their times and text untouched, and those that cannot be clips."""
    required = [["recording_id"], ["start_ms"], ["end_ms", "duration_ms"], ["text"]]
    table = read_rows(source, _COLUMNS, required, options.columns)
    if not (numbered := list(table.rows)):
        raise InputError(f"{source}: the table has headings but no rows.")
    spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    named = _config_in_path(source)
    cells = _Cells()
    rows, left_out = [], []
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            config = row.get("config", "").strip().lower() or named
            if not CONFIG_NAME.fullmatch(config):
                raise InputError(f"{config[:80]!r} cannot name a config: use letters, digits, - and _")
            if span is None or not 0 <= span.start_ms < span.end_ms <= MAX_RECORDING_MS:
                raise InputError(
                    f"{row['start_ms']!r} to {row.get('end_ms', row.get('duration_ms'))!r} is no time span"
                )
            if not row["text"].strip():
                raise InputError("it has no text")
            speaker = row.get("speaker", "").strip().upper() or "CHI"
            child_id = row.get("child_id", "").strip() or None
            rows.append(TimedRow(cells.place(row), config, span, row["text"], speaker, cells.speaker(row), child_id))
        except InputError as error:
            left_out.append(LeftOut(row["recording_id"], "bad row", f"{source}, line {line}: {error}", fault=True))
    return rows, left_out


def read_transcript_table(source: Source, options: TableOptions) -> tuple[list[Transcript], dict[str, str]]:
    """A transcript for each recording in a table of speaker and text, and the children that it names."""
    table = read_rows(source, _COLUMNS, [["recording_id"], ["speaker"], ["text"]], options.columns)
    numbered = list(table.rows)
    spans: list[Span | None] = [None] * len(numbered)
    if "start_ms" in table.headings and {"end_ms", "duration_ms"} & set(table.headings):
        spans = read_spans(str(source), table, [row for _, row in numbered], options.time_unit)
    cells = _Cells()
    lines: dict[Place, list[Utterance]] = defaultdict(list)
    speakers: dict[Place, dict[str, Speaker]] = defaultdict(dict)
    children = {}
    for (line, row), span in zip(numbered, spans, strict=True):
        try:
            place, code, speaker = cells.place(row), row["speaker"].strip().upper(), cells.speaker(row)
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from error
        if not code:
            raise InputError(f"{source}, line {line}: the row has no speaker.")
        code = "CHI" if code in ("CHILD", "TARGET_CHILD") else code
        lines[place].append(Utterance(code, " ".join(row["text"].split()), span))
        role = row.get("role", "").strip().replace(" ", "_") or code
        is_child = role.lower() in ("chi", "child", "target_child")
        speakers[place].setdefault(
            code, Speaker("Target_Child" if is_child else role, speaker.age, speaker.sex, speaker.group)
        )
        if is_child and (child := row.get("child_id", "").strip()):
            children[place.recording_id] = child
    return [Transcript(place, ("eng",), speakers[place], tuple(lines[place])) for place in lines], children


def _config_in_path(source: Source) -> str:
    for part in reversed([*source.folders[-1:], *source.name.split("/")]):
        if len(named := {"general", "asr"} & set(re.split(r"[\W_]+", part.lower()))) == 1:
            return named.pop()
    return "general"


class _Cells:
    """Parses the cells that repeat on every row of a recording once."""

    def __init__(self) -> None:
        self._places: dict[str, Place] = {}
        self._speakers: dict[tuple[str, ...], Speaker] = {}

    def place(self, row: Mapping[str, str]) -> Place:
        if (name := row["recording_id"]) not in self._places:
            recording_id = _EXTENSION.sub("", name.strip().replace("\\", "/").removeprefix("./"))
            self._places[name] = place_of(recording_id, declared=row.get("corpus", "").strip() or None)
        return self._places[name]

    def speaker(self, row: Mapping[str, str]) -> Speaker:
        key = tuple(row.get(name, "").strip() for name in ("child_age", "age_months", "child_sex", "child_group"))
        if key not in self._speakers:
            age, months, sex, group = key
            if age_in_months(age) is None and (whole := re.fullmatch(r"(\d{1,3})([.,]\d*)?", months)):
                age = "{};{:02}".format(*divmod(int(whole[1]), 12))
            sex = _SEXES.get(sex.lower(), sex.lower())
            self._speakers[key] = Speaker("Target_Child", age or None, sex or None, group or None)
        return self._speakers[key]
