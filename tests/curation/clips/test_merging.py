import pytest
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned import ClipSettings
from childes_aligned.curation.align.protocol import Decision
from childes_aligned.curation.clips.merging import general_clips
from childes_aligned.curation.clips.settings import PAPER_CLIPS
from childes_aligned.metadata.records import Place, Span, Speaker, Timing, Transcript, Utterance
from childes_aligned.metadata.transcripts.chat_lines import speech_of
from childes_aligned.metadata.transcripts.selection import Selection


def clips_of(lines, settings=None, other_speech=(), texts=None):
    utterances = tuple(
        Utterance(speaker, text, speech_of(text), Span(*span) if span else None)
        for (speaker, *span), text in zip(lines, texts or ["hi ."] * len(lines), strict=True)
    )
    transcript = Transcript(Place("a", "a", "a"), ("eng",), {"CHI": Speaker("Target_Child")}, utterances)
    timings = [Timing(line.bullet, "original") for line in utterances]
    return general_clips(transcript, Selection(), Decision(timings, other_speech), 100_000, settings or ClipSettings())[
        0
    ]


@pytest.mark.parametrize(
    ("lines", "ours", "papers"),
    [
        ([("CHI", 200, 1000), ("CHI", 2000, 3000)], [(0, 3500)], [(0, 3500)]),
        ([("CHI", 1000, 2000), ("CHI", 3001, 4000)], [(500, 2500), (2501, 4500)], [(500, 2500), (2501, 4500)]),
        ([("CHI", 1000, 2000), ("MOT", 2200, 2700), ("CHI", 2800, 4000)], [(500, 2200), (2700, 4500)], [(500, 4500)]),
        ([("CHI", 1000, 2000), ("MOT",), ("CHI", 2800, 4000)], [(500, 2500), (2300, 4500)], [(500, 4500)]),
        ([("MOT", 0, 1500), ("CHI", 1000, 99_800)], [(1000, 100_000)], [(500, 100_000)]),
    ],
)
def test_merging_and_padding_by_our_rule_and_the_papers(lines, ours, papers):
    assert [clip.span for clip in clips_of(lines)] == ours
    assert [clip.span for clip in clips_of(lines, PAPER_CLIPS)] == papers


def test_a_clear_line_is_merged_with_an_unintelligible_one_only_by_the_papers_rule():
    lines = [("CHI", 1000 * n, 1000 * n + 600) for n in range(5)]
    texts = ["more .", "juice .", "xxx .", "yyy cup .", "mine ."]
    assert [clip.utterance_indices for clip in clips_of(lines, texts=texts)] == [(0, 1), (2, 3), (4,)]
    assert [clip.utterance_indices for clip in clips_of(lines, PAPER_CLIPS, texts=texts)] == [(0, 1, 2, 3, 4)]


def test_untranscribed_talk_stops_both_and_overlap_is_marked():
    clips = clips_of([("CHI", 1000, 2000), ("CHI", 2900, 4000), ("MOT", 3500, 5000)], other_speech=[Span(2300, 2600)])
    assert [(clip.span, clip.overlap) for clip in clips] == [((500, 2300), False), ((2600, 4000), True)]


@given(st.lists(st.tuples(st.sampled_from(["CHI", "MOT"]), st.integers(0, 80), st.integers(1, 15)), max_size=12))
def test_padding_and_gaps_never_take_in_another_speaker(drawn):
    lines = [(speaker, 100 * start, 100 * (start + length)) for speaker, start, length in drawn]
    clips = clips_of(lines)
    assert sorted(i for clip in clips for i in clip.utterance_indices) == [
        i for i, line in enumerate(lines) if line[0] == "CHI"
    ]
    for clip in clips:
        added = set(range(*clip.span, 100)).difference(*(range(*lines[i][1:], 100) for i in clip.utterance_indices))
        assert not any(added.intersection(range(*span, 100)) for speaker, *span in lines if speaker == "MOT")
