"""Building an export's shards out of sight, and then showing them together."""

import json
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.cutting import BlankClip, Part, plan_parts, write_parts
from childes_aligned.builder.clips.rows import with_audio
from childes_aligned.builder.clips.tables import spans_by_recording, table_digest
from childes_aligned.builder.clips.unusable import OnFault, with_usable_media, without_blank_clips
from childes_aligned.builder.export.formats.protocol import Written
from childes_aligned.builder.export.formats.registry import FORMATS
from childes_aligned.builder.export.shards import Shard, plan_shards
from childes_aligned.builder.media.checking import Media
from childes_aligned.builder.parallel.workers import Workers
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, write_text
from childes_aligned.metadata.storage.owned_files import OwnedFiles


class Export:
    """The work in one locked output folder.

    Each recording is first cut into a part. Shards are then written from the parts, and each is remembered under a
    key of all that went into it, so that a second run writes only the shards that changed.
    """

    def __init__(self, folder: Path, format: str, rate: int, shard_hours: float) -> None:
        self.format = FORMATS[format]
        self.owned = OwnedFiles(folder)
        self._folder = folder
        self._format_name = format
        self._rate = rate
        self._shard_hours = shard_hours
        self._parts = folder / WORK / "parts"
        self._staged = folder / WORK / "staged-shards"
        self._done = folder / WORK / "done"

    def cut_parts(self, clips: pa.Table, media: Sequence[Media], workers: Workers) -> list[Media]:
        """Cut these recordings into parts, for a later run to make shards of."""
        return write_parts(self._plan_parts(clips, media).values(), self._parts, workers).media

    def cut(
        self, clips: pa.Table, media: Sequence[Media], on_fault: OnFault, workers: Workers
    ) -> tuple[Written, list[Media]]:
        """Write every shard that is not there yet. Returns all the shards, and the media as cutting found them."""
        known = {item.recording_id: item for item in media}
        parts = self._plan_parts(clips, media)
        dropped: set[BlankClip] = set()
        while True:  # whatever cutting shows to be unusable is left out, and the shards are planned again
            shards = {self._key(shard, known): shard for shard in plan_shards(clips, self._shard_hours)}
            self._forget_replaced(shards)
            pending = {key: shard for key, shard in shards.items() if self._files(key) is None}
            needed = {name for shard in pending.values() for name in _recordings(shard)}
            report = write_parts((part for name, part in parts.items() if name in needed), self._parts, workers)
            blank = [clip for clip in report.blank if clip not in dropped]
            if not blank and all(item.usable for item in report.media):
                break
            known |= {item.recording_id: item for item in report.media}
            clips = without_blank_clips(with_usable_media(clips, report.media, on_fault), blank, on_fault)
            dropped.update(blank)
        self._write_shards(pending, parts)
        return [(shard, self._files(key) or []) for key, shard in shards.items()], list(known.values())

    def publish(self, written: Written, index: Mapping[str, bytes], kept: Sequence[str] = ()) -> None:
        """The index goes first: until the last file that it lists is there, the folder fails to load.

        The files of earlier runs are then removed, but for those that are `kept`.
        """
        names = [*index, *(name for _, own in written for name in own)]
        self.owned.claim(names)
        for name, content in index.items():
            (self._staged / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staged / name).write_bytes(content)
        for name in names:
            if (self._staged / name).exists():
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self._staged / name).replace(self._folder / name)
        self.owned.keep_only([*names, *kept])
        for folder in (self._parts, self._staged):
            shutil.rmtree(folder, ignore_errors=True)

    def _plan_parts(self, clips: pa.Table, media: Sequence[Media]) -> dict[str, Part]:
        return plan_parts(media, spans_by_recording(clips), self._rate, self.format.container)

    def _key(self, shard: Shard, media: Mapping[str, Media]) -> str:
        states = [media[name].state for name in _recordings(shard)]
        return f"{shard.config}.{digest(self._format_name, self._rate, table_digest(shard.clips), states)}"

    def _forget_replaced(self, shards: Mapping[str, Shard]) -> None:
        for config in {shard.config for shard in shards.values()}:
            for record in self._done.glob(f"{config}.*"):
                if record.name not in shards:
                    record.unlink()

    def _write_shards(self, shards: Mapping[str, Shard], parts: Mapping[str, Part]) -> None:
        """A part is deleted once its last shard is written, so that the audio is not on the disk twice."""
        self._staged.mkdir(parents=True, exist_ok=True)
        uses = Counter(name for shard in shards.values() for name in _recordings(shard))
        for key, shard in shards.items():
            names = self.format.write(shard, with_audio(shard.clips, parts, self._parts), self._staged)
            write_text(self._done / key, json.dumps({name: (self._staged / name).stat().st_size for name in names}))
            for name in _recordings(shard):
                uses[name] -= 1
                if not uses[name]:
                    (self._parts / parts[name].name).unlink(missing_ok=True)

    def _files(self, key: str) -> list[str] | None:
        """The files of a shard that has been written, and is still whole."""
        try:
            sizes = json.loads((self._done / key).read_text(encoding="utf-8"))
            is_whole = all(self._path_of(name).stat().st_size == size for name, size in sizes.items())
        except FileNotFoundError:
            return None
        return list(sizes) if is_whole else None

    def _path_of(self, name: str) -> Path:
        staged = self._staged / name
        return staged if staged.exists() else self._folder / name


def _recordings(shard: Shard) -> list[str]:
    return list(pc.unique(shard.clips["recording_id"]).to_pylist())
