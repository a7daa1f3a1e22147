"""Opening the stored streams that an evaluation works from."""

from childes_aligned.curation.recognisers.store import StreamStore, stored_models
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.storage.paths import StrPath, absolute


def open_streams(streams: StrPath) -> tuple[StreamStore, list[str]]:
    folder = absolute(streams)
    if not (names := stored_models(folder)):
        raise UsageError(f"{folder} has no streams at <model>/<recording_id>.ctm. Make some with transcribe.")
    return StreamStore(folder), names
