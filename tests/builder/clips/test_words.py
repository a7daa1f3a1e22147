import shutil

import pytest

import childes_aligned as api
from childes_aligned.metadata.errors import UsageError
from childes_aligned.metadata.transcripts.chat_lines import speech_of


def words_by_line(release):
    return {(row["recording_id"], row["utterance_index"]): row["words"] for row in release.utterances.to_pylist()}


def assert_has_its_words(row, lines):
    wanted = [word for index in row["utterance_indices"] for word in lines[row["recording_id"], index]]
    assert [word["text"] for word in row["words"]] == list(speech_of(row["text"]).words)
    for edge in ("start_ms", "end_ms"):
        assert [word[edge] + row["start_ms"] for word in row["words"]] == [word[edge] for word in wanted]


@pytest.mark.parametrize("streaming", [False, True])
def test_each_clip_has_its_words_timed_from_its_own_start(with_word_times, streaming):
    release = api.Release(with_word_times / "curated")
    options = {"media_root": with_word_times / "media", "streaming": streaming}
    rows = [row for split in api.load_dataset(release, words=True, **options).values() for row in split]
    assert len(rows) > 20 and any(len(row["utterance_indices"]) > 1 for row in rows)
    for row in rows:
        assert_has_its_words(row, words_by_line(release))
    assert "words" not in next(iter(api.load_dataset(release, split="test", **options)))


def test_a_keywords_clip_has_only_the_words_inside_it(with_word_times):
    folder = with_word_times
    release = api.keywords(folder / "transcripts", ["tower"], folder / "words", times=folder / "curated", window_ms=600)
    (row,) = api.open_clips(release, media_root=folder / "media", split="all", words=True)
    assert "tower" in [word["text"] for word in row["words"]] and row["words"][0]["text"] != "i"
    assert all(0 <= word["start_ms"] < word["end_ms"] <= 600 for word in row["words"])


def test_shards_and_lhotse_cuts_carry_words_and_a_release_with_none_says_so(with_word_times, made):
    folder = with_word_times
    lines = words_by_line(api.Release(folder / "curated"))
    api.rebuild(folder / "curated", folder / "media", folder / "plain", configs=["asr"])
    with pytest.raises(UsageError, match="rebuild again with --words"):
        api.load_dataset(folder / "plain", "asr", words=True)
    api.rebuild(folder / "curated", folder / "media", folder / "plain", configs=["asr"], words=True)
    assert_has_its_words(api.load_dataset(folder / "plain", "asr", split="test", words=True)[0], lines)
    with pytest.raises(UsageError, match="no word times"):
        api.load_dataset(made / "release", media_root=made / "media", words=True)
    lhotse = pytest.importorskip("lhotse")
    api.rebuild(folder / "curated", folder / "media", folder / "cuts", configs=["asr"], format="lhotse")
    cuts = lhotse.load_manifest(folder / "cuts/asr/test.jsonl.gz")
    lhotse.validate(cuts)
    for cut in cuts:
        items = cut.supervisions[0].alignment["word"]
        assert " ".join(item.symbol for item in items) == cut.supervisions[0].text
        assert 0 <= items[0].start < items[-1].end <= cut.duration + 1e-6


def test_a_push_sends_the_words_of_published_clips_and_of_no_other_line(with_word_times, hub):
    folder = with_word_times
    for kind in ("transcripts", "media", "streams/one"):
        held_back = folder / kind / "childes/Eng-NA/Nelson"
        shutil.move(folder / kind / "childes/Eng-NA/Synthetic/Ben", held_back)
    transcript = next((folder / "transcripts/childes/Eng-NA/Nelson").iterdir())
    transcript.write_text(transcript.read_text().replace("|Synthetic|", "|Nelson|"))
    release = api.curate(folder / "transcripts", folder / "media", folder / "curated", streams=folder / "streams")
    api.push(release, "lab/audio", "v1", permission=True, media_root=folder / "media")
    lines = words_by_line(release)
    assert any(words for (name, _), words in lines.items() if "Nelson" in name)
    clips = [row for row in release.clips.to_pylist() if row["corpus"] != "Nelson"]
    published = {(row["recording_id"], index) for row in clips for index in row["utterance_indices"]}
    assert {line for line, words in words_by_line(api.open_release("lab/audio@v1")).items() if words} == published
    for row in api.load_dataset("lab/audio@v1", split="train", words=True):
        assert_has_its_words(row, lines)
