"""`demo`: the main job, on the built-in sample."""

from pathlib import Path

from ..builder.audio import flac
from ..builder.audio.recording import to_int16
from ..builder.export import rebuild
from ..builder.loading import load_dataset
from ..metadata.files import StrPath, atomic, locked
from ..metadata.output import OwnedFiles

SAMPLE = Path(__file__).parents[1] / "metadata" / "sample"
_CLIPS_TO_PLAY = 5


def demo(out: StrPath = "childes-aligned-demo") -> str:
    """Rebuild the synthetic sample into `out`, load it and save a few clips. Returns what to tell the user."""
    folder, release, media = Path(out), SAMPLE / "release", SAMPLE / "media"
    lines = ["The sample is synthetic: text-to-speech voices, no real children."]
    lines.append(str(rebuild(release, media, folder / "dataset")))
    splits = load_dataset(folder / "dataset", "asr")
    lines += [
        f"  {name}: {len(rows)} asr clips of {', '.join(sorted(set(rows['child_id'])))}"
        for name, rows in splits.items()
    ]
    lines.append("Clips to play:")
    with locked(folder):
        rows = {f"clip-{n + 1}.wav": row for n, row in enumerate(splits["train"].take(_CLIPS_TO_PLAY))}
        OwnedFiles(folder).claim(rows)
        for name, row in rows.items():
            with atomic(folder / name) as temporary:
                temporary.write_bytes(flac.encode(to_int16(row["audio"]["array"]), container="WAV"))
            lines.append(f"  {folder / name}  {row['text']}")
    lines.append("The same clips in Python:\n  from childes_aligned import load_dataset")
    lines.append(f"  load_dataset({str(release)!r}, 'asr', media_root={str(media)!r}, split='train')")
    return "\n".join(lines)
