"""batchalign's timing recovery, replaying a stored stream: python batchalign_peer.py BENCH STREAMS OUT

It needs an environment of its own, since batchalign and datasets ask for different versions of pyarrow.
"""

import re
import sys
import tempfile
from pathlib import Path

import batchalign
from batchalign._core.proto import AsrOutput, AsrSegment, AsrWord
from batchalign.backends.base import UTR, BatchPolicy
from batchalign.inputs import chat_from_path


class Replay(UTR):
    name = "replay"
    batch_policy = BatchPolicy.one()

    def __init__(self, ctm: Path) -> None:
        rows = [line.split() for line in ctm.read_text().splitlines()]
        times = [(round(1000 * float(row[2])), round(1000 * (float(row[2]) + float(row[3])))) for row in rows]
        self.words = [AsrWord(text=row[4], start_ms=a, end_ms=b) for row, (a, b) in zip(rows, times, strict=True)]

    def call(self, batch: list, **_: object) -> list:
        text = " ".join(word.text for word in self.words)
        segment = AsrSegment(start_ms=self.words[0].start_ms, end_ms=self.words[-1].end_ms, text=text, words=self.words)
        return [AsrOutput(source_id=item.source_id, segments=[segment]) for item in batch]


def main(bench: Path, streams: Path, out: Path) -> None:
    for path in sorted((bench / "transcripts").rglob("*.cha")):
        name = path.relative_to(bench / "transcripts").with_suffix("")
        with tempfile.TemporaryDirectory() as scratch:
            media, stripped = next((bench / "media").glob(f"{name}.*")), Path(scratch, path.name)
            Path(scratch, media.name).symlink_to(media.absolute())
            text = re.sub(r" ?\x15[^\x15]*\x15", "", path.read_text())
            stripped.write_text(re.sub(r"(@Media:\t[^,]*, \w+).*", r"\1, unlinked", text))
            pipeline = batchalign.recipes.utr(
                utr_backend=Replay(streams / f"{name}.ctm"), cache=batchalign.CacheSpec.bypass()
            )
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            pipeline.run([chat_from_path(stripped, str(stripped))])[0].write(str(out / f"{name}.cha"))
        if (log := out / f"{name}.error.log").exists():
            raise SystemExit(log.read_text())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
