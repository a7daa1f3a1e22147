"""`childes-aligned curate`."""

from typing import Annotated

from cyclopts import Parameter

import childes_aligned as api
from childes_aligned.cli.options import (
    NO_TABLE_FLAGS,
    NO_WORKER_FLAGS,
    DestinationOptions,
    EditsFile,
    Folder,
    Languages,
    Names,
    Pairs,
    Speakers,
    TableFlags,
    Transcripts,
    WorkerFlags,
    as_mapping,
)
from childes_aligned.cli.printing import print_release
from childes_aligned.metadata.storage.paths import user_path


def curate_command(
    transcripts: Transcripts,
    /,
    *,
    destination: DestinationOptions,
    media_root: Folder | None = None,
    speakers: Speakers = None,
    languages: Languages = None,
    method: str | None = None,
    models: Names | None = None,
    second_opinion: str | None = None,
    phones: Annotated[bool | None, Parameter(negative="--no-phones")] = None,
    streams: Folder | None = None,
    config: Names | None = None,
    set: Pairs | None = None,
    corrected: Folder | None = None,
    edits: EditsFile = None,
    table: TableFlags = NO_TABLE_FLAGS,
    workers: WorkerFlags = NO_WORKER_FLAGS,
) -> int:
    """Time transcripts against their recordings, and make a release.

    Args:
        media_root: The folder of your own media. By default, they lie beside the transcripts.
        method: The aligner: joint (the default), beacon, or the baselines fasa and bullets.
        models: Recognisers as transcribe names them, paper for the paper's four, or the names of stored streams.
        second_opinion: A further recogniser, which hears only the doubtful lines.
        phones: Also time the phones of English lines, and refine the edges of their words.
        streams: Stored word streams to use. A new folder is filled with them.
        config: general, asr, or both (the default).
        set: Set a parameter, as in beacon.beam=50. Repeat it for each parameter.
        corrected: Also write copies of the transcripts with the new times, and TextGrids, as export does.
    """
    given = user_path(transcripts)
    beside = given.parent if given.is_file() else given
    release = api.curate(
        transcripts,
        media_root or beside,
        speakers=speakers,
        languages=languages,
        method=method,
        models=models,
        second_opinion=second_opinion,
        phones=phones,
        streams=streams,
        configs=config,
        settings=as_mapping(set),
        edits=edits,
        corrected=corrected,
        table=table.record(),
        jobs=workers.record(),
        **vars(destination),
    )
    return print_release(release)
