"""The corpora whose audio and text are never published."""

import pyarrow as pa
import pyarrow.compute as pc

from childes_aligned.builder.clips.tables import is_among
from childes_aligned.metadata.children.corpora import known_corpus
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.release.reading import Release


def held_back(release: Release) -> dict[str, str]:
    """The recordings of such corpora, each with its corpus. Any folder's name counts."""
    return {
        place.recording_id: corpus.name
        for place in release.places.values()
        for name in (place.corpus, *place.path.split("/")[:-1], *place.recording_id.split("/")[:-1])
        if (corpus := known_corpus(name)) and corpus.times_only
    }


def clips_with_text(release: Release) -> pa.Table:
    """A release's clips, less those that were published as times only. They would teach a model to stay silent."""
    clips = release.clips
    if not pc.any(pc.equal(clips["text"], "")).as_py():
        return clips
    withheld = held_back(release)
    is_textless = is_among("recording_id", withheld) & (pc.field("text") == "")
    if count := len(clips.filter(is_textless)):
        corpora = " and ".join(sorted(set(withheld.values())))
        warn(
            f"Left out {count:,} clips of {corpora}, whose text is not published. "
            "To use that corpus, import or curate your own copy of its transcripts."
        )
    return clips.filter(~is_textless)
