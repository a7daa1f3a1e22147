"""`diff`: the clips that differ between two releases."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from childes_aligned.builder.clips.held_back import held_back
from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.curation.release.changes import Change, ClipChange, clip_changes, counted, split_moves
from childes_aligned.metadata.errors import listing
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath
from childes_aligned.metadata.tables.saving import save_table

_MOST_PRINTED = 200
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["change", "config", "recording_id", "speaker"], pa.string()),
        **dict.fromkeys(["old_start_ms", "old_end_ms", "new_start_ms", "new_end_ms"], pa.int64()),
        **dict.fromkeys(["old_text", "new_text"], pa.string()),
    }
)


@dataclass(frozen=True)
class Diff:
    clips: pa.Table  # a row for each clip that differs
    counts: list[Change]  # for each config
    split_moves: list[str]  # the children who are in another split

    def save(self, path: StrPath) -> None:
        save_table(self.clips, path)

    def __str__(self) -> str:
        lines = [_described(row) for row in self.clips.slice(0, _MOST_PRINTED).to_pylist()]
        if len(self.clips) > _MOST_PRINTED:
            lines.append(f"... and {len(self.clips) - _MOST_PRINTED:,} more. --out saves them all.")
        lines += map(str, self.counts)
        if self.split_moves:
            lines.append(f"These children are in another split, so do not mix the two:{listing(self.split_moves)}")
        return "\n".join(lines if len(self.clips) else [*lines, "No clip differs."])


def diff(old: StrPath | Release, new: StrPath | Release, *, token: str | None = None) -> Diff:
    """List the clips that were added, removed, moved and reworded. Each release is a folder or `owner/name@tag`.

    A diff is made to be passed on, so it has no text of the corpora that are held back.
    """
    before = open_release(old, token=token)
    after = open_release(new, token=token)
    withheld = {*held_back(before), *held_back(after)}
    clips = clip_changes(before, after)
    rows = [_row(clip, clip.recording_id in withheld) for clip in clips]
    return Diff(pa.Table.from_pylist(rows, _SCHEMA), counted(before, after, clips), split_moves(before, after))


def _row(clip: ClipChange, is_withheld: bool) -> dict[str, object]:
    spans = (*(clip.old_span or (None, None)), *(clip.new_span or (None, None)))
    texts = (None, None) if is_withheld else (clip.old_text, clip.new_text)
    values = (clip.kind, clip.config, clip.recording_id, clip.speaker, *spans, *texts)
    return dict(zip(_SCHEMA.names, values, strict=True))


def _described(row: dict[str, Any]) -> str:
    sides = [side for side in ("old", "new") if row[f"{side}_start_ms"] is not None]
    spans = dict.fromkeys((row[f"{side}_start_ms"], row[f"{side}_end_ms"]) for side in sides)
    times = " -> ".join(f"{start / 1000:.3f} to {end / 1000:.3f} s" for start, end in spans)
    texts = " -> ".join(dict.fromkeys(repr(text) for side in sides if (text := row[f"{side}_text"])))
    return f"{row['change']}: {row['config']} {row['recording_id']} {row['speaker']} {times} {texts}".rstrip()
