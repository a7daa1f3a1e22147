"""What a push will send and to whom, as it is shown before the user is asked for permission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.curation.hub.repository import State
from childes_aligned.curation.release.changes import Change
from childes_aligned.metadata.release.reading import Release

_SAMPLE_VALUES = 3
_SAMPLE_WIDTH = 60


@dataclass(frozen=True)
class Push:
    """Exactly what leaves the machine, and what it changes."""

    repo: str
    tag: str
    access: str
    audience: str  # who can read it
    with_audio: bool
    sample: Mapping[str, Sequence[str]]  # real values of each column of text
    files: dict[str, int]  # to send, with their sizes
    unchanged: int
    stale: list[str]
    withheld: list[str]
    since: str | None
    changes: list[Change]
    commit: str | None = None

    def __str__(self) -> str:
        what = (
            "CHILDREN'S VOICES, with the clips' times and text"
            if self.with_audio
            else "the clips' times and text, no audio"
        )
        lines = [
            f"{self.tag} of {self.repo} ({self.access})",
            f"Since {self.since}:" if self.since else "First version:",
            *(f"  {change}" for change in self.changes),
            f"Leaving this machine: {what}; the times of their words; each child's id, age, sex and group; "
            "the speakers and times of the other lines.",
            f"Who gets it: {self.audience}.",
            "Some of the values that it holds:",
            *(f"  {column}: {', '.join(map(repr, values))}" for column, values in self.sample.items()),
            "Files:",
            *(f"  {size / 1e6:10.3f} MB  {name}" for name, size in self.files.items()),
            f"{self.unchanged} shards are there already, and {len(self.stale)} are no longer needed.",
        ]
        if self.withheld:
            lines.append(f"Held back, with no audio and no text: {', '.join(self.withheld)}")
        return "\n".join(lines)


def access_of(state: State | None, gated: bool) -> str:
    if state is None:
        return "a new repository, " + ("gated by manual approval" if gated else "private")
    if state.private:
        return "private"
    return "gated by manual approval" if gated or state.is_closed else "PUBLIC"


def audience_of(state: State | None, gated: bool, insiders: str) -> str:
    """The members of an organisation see its private repositories, and pass its gates without approval."""
    if state.private if state else not gated:
        return insiders
    if gated or (state and state.is_closed):
        return f"{insiders}, without approval, and anyone else whose request is approved"
    return "anyone"


def sample_of(public: Release) -> dict[str, list[str]]:
    """The first, a middle and the last of each column's distinct values."""
    sample: dict[str, list[str]] = {}
    speakers = public.read("utterances", columns=["speaker"])  # a label may be a name, even if it has no clips
    for table in (public.clips, public.recordings):
        for column in table.schema:
            if pa.types.is_string(column.type) and column.name not in sample:
                own = speakers if column.name == "speaker" and len(speakers) else table
                values = pc.unique(own[column.name].drop_null()).sort()
                places = sorted({n * (len(values) - 1) // (_SAMPLE_VALUES - 1) for n in range(_SAMPLE_VALUES)})
                if len(values):
                    sample[column.name] = [values[at].as_py()[:_SAMPLE_WIDTH] for at in places]
    return sample
