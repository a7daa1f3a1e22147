import pytest

from childes_aligned import AsrSettings, ChildesAlignedError
from childes_aligned.curation.clips.clip import Clip
from childes_aligned.curation.clips.placement_filter import PlacementFilter
from childes_aligned.curation.clips.settings import AsrFilterName
from childes_aligned.curation.recognisers.spelling import Spelling
from childes_aligned.metadata.reasons import Reason
from childes_aligned.metadata.records import Place, Span, Timing, Transcript, Utterance, Word
from childes_aligned.metadata.transcripts.chat_lines import speech_of


def spread(text, start_ms):
    return tuple(Word(word, start_ms + 100 * n, start_ms + 100 * n + 90) for n, word in enumerate(text.split()))


@pytest.mark.parametrize(
    ("heard", "mother_ms", "confidence", "reason"),
    [
        ("my sandwich", 5000, 0.9, None),
        ("", 5000, 0.9, None),
        ("jay your muds", 5000, 0.9, None),
        ("my sandwich", 1200, 0.9, None),
        ("put it sandwich", 1200, 0.9, Reason.OTHER_TALK),
        ("my sandwich and now the weather for the weekend ahead", 5000, 0.9, Reason.EXTRA_WORDS_HEARD),
        ("my sandwich", 5000, 0.4, Reason.LOW_CONFIDENCE),
    ],
)
def test_hard_speech_stays_and_other_talk_or_a_doubtful_place_does_not(heard, mother_ms, confidence, reason):
    said = [("CHI", "my sandwich", 1000), ("MOT", "put it down", mother_ms)]
    lines = tuple(Utterance(speaker, text, speech_of(text)) for speaker, text, _ in said)
    timings = [Timing(Span(start, start + 900), "recovered", words=spread(text, start)) for _, text, start in said]
    transcript = Transcript(Place("a", "a", "a"), ("eng",), {}, lines)
    clip = Clip("asr", Span(500, 2400), Span(1000, 1900), "my sandwich", "CHI", (0,), confidence)
    kept, left_out = PlacementFilter(AsrSettings(), transcript, timings, spread(heard, 1000), Spelling())(
        None, "a", [clip]
    )
    assert (kept, [row.reason for row in left_out]) == (([], [reason]) if reason else ([clip], []))


@pytest.mark.parametrize("changed", [{"filter": "paper"}, {"model": "whisper"}, {"max_deletion_rate": 0.5}])
def test_the_papers_filter_is_chosen_by_name_or_by_changing_one_of_its_settings(changed):
    assert AsrSettings().filter_name(AsrFilterName.PLACEMENT) == AsrFilterName.PLACEMENT
    assert AsrSettings(**changed).filter_name(AsrFilterName.PLACEMENT) == AsrFilterName.PAPER


def test_an_unknown_filter_is_refused():
    with pytest.raises(ChildesAlignedError, match="placement or paper"):
        AsrSettings(filter="strict")
