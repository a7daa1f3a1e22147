"""Options that several commands share. Each field's docstring is its line of `--help`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Group, Parameter, Token

import childes_aligned as api
from childes_aligned.metadata.errors import UsageError

_WORKERS = Group("Sharing out the work", sort_key=1)
_FILTERS = Group("Filters", sort_key=2)


def _split_at_commas(kind: object, tokens: Sequence[Token]) -> list[str]:
    return [name.strip() for token in tokens for name in token.value.split(",") if name.strip()]


Folder = Annotated[str, Parameter(metavar="FOLDER")]
File = Annotated[str, Parameter(metavar="FILE")]
Names = Annotated[list[str], Parameter(converter=_split_at_commas, metavar="A,B")]
Pairs = Annotated[list[str], Parameter(metavar="NAME=VALUE")]
ReleaseName = Annotated[str, Parameter(help="A release's folder, or a Hub repository as owner/name or owner/name@tag.")]
Revision = Annotated[str | None, Parameter(metavar="TAG", help="The version of a Hub repository.")]
MediaFolder = Annotated[Folder, Parameter(help="The folder of your own media, at any level of TalkBank's layout.")]
MediaToFingerprint = Annotated[Folder | None, Parameter(help="Your media, to fingerprint them and drop silent clips.")]
Transcripts = Annotated[
    str, Parameter(help="CHAT, ELAN, TextGrid, SRT, WebVTT or text files (a folder or a zip), or a table.")
]
Speakers = Annotated[
    Names | None,
    Parameter(help="Whose lines become clips: roles, speaker codes, tier names or all. By default, the target child."),
]
Languages = Annotated[
    Names | None,
    Parameter(help="ISO 639 codes, or all. The first is also that of a file that states none. By default, eng."),
]
Jobs = Annotated[int | None, Parameter(help="The number of worker processes. By default, as many as fit.")]
SkipMissing = Annotated[bool, Parameter(help="Go on without missing or faulty media, and name them.")]
ShardHours = Annotated[float, Parameter(help="The mean hours of audio in a shard.")]
EditsFile = Annotated[
    str | None,
    Parameter(
        metavar="PATH", help="Corrections: the file that report saves, or exported files that were then changed."
    ),
]


def check_table_name(path: str) -> None:
    """A wrong name for a table to be saved is refused before the work."""
    from childes_aligned.metadata.tables.saving import table_path

    table_path(path)


def as_mapping(pairs: Sequence[str] | None) -> dict[str, str]:
    mapping = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"{pair!r} is not NAME=VALUE.")
        mapping[name.strip()] = value.strip()
    return mapping


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class DestinationOptions:
    out: Folder
    """The folder for the release."""
    previous: Annotated[str | None, Parameter(metavar="RELEASE")] = None
    """An earlier version, whose splits, edits and settings are inherited, as those of a release in --out are."""
    fresh: bool = False
    """Replace the release in --out and inherit nothing from it. Children may then change split."""
    children: File | None = None
    """A table of recording_id and child_id, which overrides the built-in rules."""
    version: Annotated[str | None, Parameter(name="--dataset-version", metavar="X.Y.Z")] = None
    """By default, the one after the earlier version."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class TableFlags:
    column: Pairs | None = None
    """Name a table's column, as in start_ms=t0. Repeat it for each column."""
    time_unit: Literal["s", "ms"] | None = None
    """The unit of a table's times."""

    def record(self) -> "api.TableOptions":
        return api.TableOptions(as_mapping(self.column), self.time_unit)


@Parameter(name="*", group=_WORKERS)
@dataclass(frozen=True, kw_only=True)
class WorkerFlags:
    jobs: Jobs = None
    ray: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    """Run on a Ray cluster: auto, local or host:port."""
    shard: Annotated[str | None, Parameter(metavar="I/N")] = None
    """Do only share I of N, counting from 0, as in a job array."""
    finish: bool = False
    """Write the output, if every shard has run."""

    def record(self) -> "api.Workers":
        return api.Workers(**vars(self))


@Parameter(name="*", group=_FILTERS)
@dataclass(frozen=True, kw_only=True)
class FilterFlags:
    corpora: Names | None = None
    """Keep only these corpora."""
    speakers: Names | None = None
    """Keep only these roles or speaker codes."""
    languages: Names | None = None
    """Keep only these languages."""
    children: Names | None = None
    """Keep only the recordings of these child ids."""
    min_age_months: float | None = None
    max_age_months: float | None = None
    min_duration_ms: int | None = None
    max_duration_ms: int | None = None
    min_confidence: float | None = None
    skip_overlap: bool = False
    """Leave out the clips in which someone else speaks."""

    def record(self) -> "api.Filters":
        return api.Filters(**vars(self))


NO_TABLE_FLAGS = TableFlags()
NO_WORKER_FLAGS = WorkerFlags()
NO_FILTER_FLAGS = FilterFlags()
