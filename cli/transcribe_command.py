"""`childes-aligned transcribe`."""

import sys

import childes_aligned as api
from childes_aligned.cli.options import (
    NO_TABLE_FLAGS,
    NO_WORKER_FLAGS,
    Folder,
    Languages,
    MediaFolder,
    Speakers,
    TableFlags,
    Transcripts,
    WorkerFlags,
)


def transcribe_command(
    transcripts: Transcripts,
    /,
    *,
    media_root: MediaFolder,
    model: str,
    streams: Folder,
    speakers: Speakers = None,
    languages: Languages = None,
    table: TableFlags = NO_TABLE_FLAGS,
    workers: WorkerFlags = NO_WORKER_FLAGS,
) -> int:
    """Store one recogniser's timed words for each recording.

    Args:
        model: parakeet-ctc, parakeet, canary, whisper, wav2vec2, qwen3, whisperx, nemo-parakeet, nemo-canary, a Hub id
            or a folder.
        streams: Where to write MODEL/RECORDING.ctm.
    """
    made, left_out = api.transcribe(
        transcripts,
        media_root,
        model,
        streams,
        speakers=speakers,
        languages=languages,
        table=table.record(),
        jobs=workers.record(),
    )
    for row in left_out:
        print(f"{row.recording_id}: {row.reason}: {row.detail}", file=sys.stderr)
    print(f"{len(made):,} streams in {streams}; {len(left_out):,} recordings left out")
    return 1 if any(row.fault for row in left_out) else 0
