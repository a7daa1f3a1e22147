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
from childes_aligned.builder.clips.unusable import with_usable_media, without_blank_clips
from childes_aligned.builder.export.formats.registry import FORMATS, Format, Written
from childes_aligned.builder.export.shards import Shard, plan_shards
from childes_aligned.builder.media.checking import Media
from childes_aligned.builder.parallel.pool import Jobs
from childes_aligned.metadata.storage.digests import digest
from childes_aligned.metadata.storage.files import WORK, write_text
from childes_aligned.metadata.storage.owned_files import OwnedFiles


class Export:
    """Shards are built out of sight, each remembered by a key of all that went into it, and then shown together."""

    def __init__(self, folder: Path, format: str, rate: int, shard_hours: float) -> None:
        self.folder, self.format_name, self.rate, self.shard_hours = folder, format, rate, shard_hours
        self.format: Format = FORMATS[format]
        self.owned = OwnedFiles(folder)
        self.parts, self._staged, self._done = (folder / WORK / name for name in ("parts", "staged-shards", "done"))

    def cut(
        self, clips: pa.Table, media: Sequence[Media], skip_missing: bool | None, jobs: Jobs
    ) -> tuple[Written, list[Media]]:
        known = {item.recording_id: item for item in media}
        parts = plan_parts(media, spans_by_recording(clips), self.rate, self.format.container)
        dropped: set[BlankClip] = set()
        while True:  # whatever cutting shows to be unusable is left out, and the shards are planned again
            shards = {self._key(shard, known): shard for shard in plan_shards(clips, self.shard_hours)}
            for record in self._done.glob("*"):
                if record.name not in shards:
                    record.unlink()
            pending = {key: shard for key, shard in shards.items() if self._files(key) is None}
            uses = Counter(name for shard in pending.values() for name in _recordings(shard))
            report = write_parts((part for name, part in parts.items() if name in uses), self.parts, jobs)
            blank = [clip for clip in report.blank if clip not in dropped]
            if not blank and all(item.usable for item in report.media):
                break
            known |= {item.recording_id: item for item in report.media}
            clips = without_blank_clips(with_usable_media(clips, report.media, skip_missing), blank, skip_missing)
            dropped.update(blank)
        self._staged.mkdir(parents=True, exist_ok=True)
        for key, shard in pending.items():
            self._write(key, shard, parts)
            uses.subtract(_recordings(shard))
            for name in _recordings(shard):
                if not uses[name]:
                    (self.parts / parts[name].name).unlink(missing_ok=True)
        return [(shard, self._files(key) or []) for key, shard in shards.items()], list(known.values())

    def publish(self, written: Written, index: Mapping[str, bytes]) -> None:
        """The index goes first: until the last file that it lists is there, the folder fails to load."""
        data = [name for _, names in written for name in names]
        self.owned.claim([*index, *data])
        for name, content in index.items():
            (self._staged / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staged / name).write_bytes(content)
        for name in (*index, *data):
            if (self._staged / name).exists():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self._staged / name).replace(self.folder / name)
        self.owned.keep_only([*index, *data])
        for folder in (self.parts, self._staged):
            shutil.rmtree(folder, ignore_errors=True)

    def _key(self, shard: Shard, media: Mapping[str, Media]) -> str:
        states = [media[name].state for name in _recordings(shard)]
        return digest(self.format_name, self.rate, table_digest(shard.clips), states)

    def _write(self, key: str, shard: Shard, parts: Mapping[str, Part]) -> None:
        names = self.format.write(shard, with_audio(shard.clips, parts, self.parts), self._staged)
        write_text(self._done / key, json.dumps({name: (self._staged / name).stat().st_size for name in names}))

    def _files(self, key: str) -> list[str] | None:
        """The files of a shard that has been written, and is still whole."""
        try:
            sizes = json.loads((self._done / key).read_text(encoding="utf-8"))
            for name, size in sizes.items():
                if (
                    self._staged / name if (self._staged / name).exists() else self.folder / name
                ).stat().st_size != size:
                    return None
        except FileNotFoundError:
            return None
        return list(sizes)


def _recordings(shard: Shard) -> list[str]:
    return list(pc.unique(shard.clips["recording_id"]).to_pylist())
