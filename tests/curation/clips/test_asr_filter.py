import pytest

from childes_aligned.curation.clips.asr_filter import objection
from childes_aligned.curation.clips.settings import AsrSettings
from childes_aligned.curation.recognisers.word_errors import count_errors


@pytest.mark.parametrize(
    ("said", "heard", "reason"),
    [
        ("i goed to the park", "Eye code do a bark.", None),
        ("um i have two", "I have 2.", None),
        ("mhm", "Mm-hmm.", None),
        ("mhm", "", "recogniser missed words"),
        ("one two three four", "one two three", None),
        ("my ball", "is that my ball", "recogniser heard extra words"),
    ],
)
def test_the_asr_filter_counts_insertions_and_deletions_only(said, heard, reason):
    assert objection(count_errors(said, heard), AsrSettings()) == reason
