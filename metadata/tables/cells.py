"""The columns that a user's table of lines or clips may have, and what their cells mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.children.places import MEDIA_SUFFIXES, place_of, without_media_suffix
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.languages import language_code
from childes_aligned.metadata.records import TARGET_CHILD, Place, Speaker
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.tables.columns import Table, read_rows
from childes_aligned.metadata.tables.speakers import TableSpeaker, speaker_code
from childes_aligned.metadata.tables.time_units import TIME_COLUMNS

COLUMNS = {
    "recording_id": ("recordingid", "recording", "recid", "fileid", "file", "filename", "path", "audiofilepath"),
    "text": ("text", "transcript", "transcription", "sentence", "utterance", "annotation"),
    **TIME_COLUMNS,
    "config": ("config", "configname", "subset"),
    "corpus": ("corpus", "corpusname"),
    "speaker": ("speaker", "speakercode", "participant", "tier", "tiername"),
    "role": ("role", "speakerrole"),
    "language": ("language", "lang", "languagecode"),
    "child_id": ("childid",),
    "child_age": ("childage", "age"),
    "age_months": ("agemonths", "childagemonths", "ageinmonths"),
    "child_sex": ("childsex", "sex", "gender", "childgender"),
    "child_group": ("childgroup", "group"),
}
_SPEAKER_COLUMNS = ("speaker", "role", "child_age", "age_months", "child_sex", "child_group", "child_id")
_SEXES = {"m": "male", "f": "female"}


@dataclass(frozen=True)
class TableOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name for a column: the file's heading
    time_unit: str | None = None  # "s" or "ms"

    def __post_init__(self) -> None:
        if self.time_unit not in (None, "s", "ms"):
            raise UsageError(f"The time unit must be 's' or 'ms', not {self.time_unit!r}.")


def read_lines(source: Source, required: Sequence[Sequence[str]], options: TableOptions) -> Table:
    """A table that lies beside a media file of its own name is of that recording, and needs no column to say so."""
    suffixes = (*MEDIA_SUFFIXES, *map(str.upper, MEDIA_SUFFIXES))
    if source.member or not any(source.path.with_suffix(suffix).exists() for suffix in suffixes):
        return read_rows(source, COLUMNS, [["recording_id"], *required], options.columns)
    table = read_rows(source, COLUMNS, required, options.columns)
    return table._replace(rows=((line, {"recording_id": source.recording_id, **row}) for line, row in table.rows))


class Cells:
    """Parses the cells that repeat on every row of a recording once."""

    def __init__(self) -> None:
        self._places: dict[str, Place] = {}
        self._speakers: dict[tuple[str | None, ...], TableSpeaker] = {}

    def place(self, row: Mapping[str, str]) -> Place:
        if (name := row["recording_id"]) not in self._places:
            path = name.strip().replace("\\", "/").removeprefix("./")
            recording_id = without_media_suffix(re.sub(r"(?i)\.(cha|eaf|textgrid)$", "", path))
            self._places[name] = place_of(recording_id, declared=row.get("corpus", "").strip() or None)
        return self._places[name]

    def speaker(self, row: Mapping[str, str]) -> TableSpeaker:
        key = tuple(map(row.get, _SPEAKER_COLUMNS))
        if key not in self._speakers:
            code, role, age, months, sex, group, child_id = ((cell or "").strip() for cell in key)
            if age_in_months(age) is None and (whole := re.fullmatch(r"(\d{1,3})([.,]\d*)?", months)):
                age = "{};{:02}".format(*divmod(int(whole[1]), 12))
            sex = _SEXES.get(sex.lower(), sex.lower())
            details = Speaker(TARGET_CHILD, age or None, sex or None, group or None, child_id or None)
            self._speakers[key] = TableSpeaker(speaker_code(code) or "CHI", role.replace(" ", "_"), details)
        return self._speakers[key]

    def language(self, row: Mapping[str, str]) -> str | None:
        written = row.get("language", "").strip()
        return language_code(written) if written else None
