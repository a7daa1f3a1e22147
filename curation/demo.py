"""`demo`: the main job, on the built-in sample."""

from itertools import islice
from pathlib import Path

from childes_aligned.builder.audio import flac
from childes_aligned.builder.audio.arrays import to_int16
from childes_aligned.builder.export.rebuilding import rebuild
from childes_aligned.builder.hf.loading import load_dataset
from childes_aligned.curation.release.summary import summary
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.files import atomic, locked
from childes_aligned.metadata.storage.owned_files import OwnedFiles
from childes_aligned.metadata.storage.paths import StrPath, user_path

SAMPLE = Path(__file__).parents[1] / "metadata" / "sample"
SMALL_MODELS = ("openai/whisper-tiny", "wav2vec2")
_CLIPS_TO_PLAY = 5


def demo(out: StrPath = "childes-aligned-demo", method: str | None = None) -> str:
    """Rebuild the synthetic sample into `out`, load it and save a few clips. Returns what to tell the user.

    Given a `method`, the sample's faulty transcripts are first curated with two small models.
    """
    folder, release, media = user_path(out), SAMPLE / "release", SAMPLE / "media"
    lines = ["The sample is synthetic: text-to-speech voices, no real children."]
    if method is not None:
        from childes_aligned.curation.curate import curate  # the plain demo has no need of it

        release = folder / "release"
        curate(SAMPLE / "transcripts", media, release, method=method, models=SMALL_MODELS, fresh=True, jobs=1)
        lines.append(summary(Release(release)))
    lines.append(str(rebuild(release, media, folder / "dataset")))
    splits = load_dataset(folder / "dataset", "asr")
    lines += [
        f"  {name}: {len(rows)} asr clips of {', '.join(sorted(set(rows['child_id'])))}"
        for name, rows in splits.items()
    ]
    lines.append("Clips to play:")
    with locked(folder):
        rows = {f"clip-{n + 1}.wav": row for n, row in enumerate(islice(splits["train"], _CLIPS_TO_PLAY))}
        OwnedFiles(folder).claim(rows)
        for name, row in rows.items():
            with atomic(folder / name) as temporary:
                temporary.write_bytes(flac.encode(to_int16(row["audio"]["array"]), container="WAV"))
            lines.append(f"  {folder / name}  {row['text']}")
    lines.append("The same clips in Python:\n  from childes_aligned import load_dataset")
    lines.append(f"  load_dataset({str(release)!r}, 'asr', media_root={str(media)!r}, split='train')")
    return "\n".join(lines)
