import pytest

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.curation.demo import SAMPLE
from childes_aligned.metadata.records import Span


@pytest.fixture(scope="module")
def audio():
    """One of the sample's recordings, whole."""
    with Recording(SAMPLE / "media/childes/Eng-NA/Synthetic/Ben/040600.mp3") as recording:
        return recording.read(Span(0, recording.duration_ms))
