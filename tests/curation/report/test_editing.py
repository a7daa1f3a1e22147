"""Hearing lines, finding them, and giving them times."""

import numpy as np
import pytest
import soundfile

from childes_aligned import Release, curate
from tests.curation.report.listener import ANN, BOB
from tests.making import rough_streams

PIXEL_MS = 12


def test_an_edge_and_a_line_are_dragged_and_a_span_is_drawn(listener, lab):
    listener.drag(4500, 4570)  # a click that slips draws nothing
    listener.drag(3400, 3700)
    listener.sees("#facts .accept")
    listener.drag(3000, 2800)
    listener.press("j")
    listener.is_on("it rolls")
    listener.drag(6200, 5700)
    listener.press("j")
    listener.is_on("ballon")
    listener.drag(15900, 15000)
    listener.has_saved("3 edits")
    assert listener.page.locator("img").count() == 0
    loaded = listener.page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(address.startswith(lab.server.url) for address in loaded)
    edited = lab.edited_in_next_release()
    assert list(edited) == [(ANN, 1), (ANN, 2), (ANN, 6)]
    assert np.allclose(list(edited.values()), [(2800, 3700), (5500, 5900), (15000, 15900)], rtol=0, atol=PIXEL_MS)


def test_an_unresolved_line_is_proposed_between_its_neighbours_and_needs_both_edges(listener, lab):
    listener.page.select_option("#status", "unresolved")
    listener.is_on("no time here")
    listener.sees("#facts", "These times come from its neighbours")
    listener.has_times("0:08.600", "0:09.800")
    listener.press("Escape", "ArrowLeft")
    listener.has_times("0:08.550", "0:09.800")
    listener.sees("#queue .unsaved")
    listener.has_saved("0 edits")
    listener.press("t", "Tab")
    listener.page.keyboard.type("9,2\n")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 4): (8550, 9200)}
    clips = Release(lab.release).clips.to_pylist()
    assert [(clip["start_ms"], clip["end_ms"]) for clip in clips if clip["text"] == "no time here"] == [(8050, 9700)]


def test_a_rejected_line_is_opened_in_the_next_release_and_typed_to_a_new_place(listener, lab):
    listener.press("r")
    listener.has_saved("1 edit")
    lab.next_release()
    listener.comes_back()
    listener.sees("#notice", "made again")
    listener.page.select_option("#reason", "rejected by a listener")
    listener.has_queue("a ball .")
    listener.sees("#facts", "These times come from its bullet")
    listener.press("Escape", "t")
    listener.press(*"4.5", "Tab", *"0:04.9", "Enter")  # the new start is past the old end
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 1): (4500, 4900)}


def test_exactly_the_span_is_played_and_the_playhead_shows_where(listener, lab):
    sound = soundfile.read(lab.media(ANN), dtype="int16")[0]

    def playhead_ms():
        (left, _), (right, _) = listener.point_at(0), listener.point_at(1000)
        return 1000 * (listener.page.locator("#playhead").bounding_box()["x"] - left) / (right - left)

    listener.hears("Space")
    assert np.array_equal(listener.last_played(), sound[16 * 3000 : 16 * 3400])
    listener.sees("#sound-tools button", "Play")
    assert playhead_ms() == pytest.approx(3400, abs=PIXEL_MS)

    listener.page.mouse.click(*listener.point_at(5100))
    listener.hears("p")
    samples = listener.last_played()
    assert len(samples) == pytest.approx(16 * 300, abs=16 * PIXEL_MS)
    assert np.array_equal(samples, sound[16 * 5400 - len(samples) : 16 * 5400])

    listener.press("l", "b", "Space")
    listener.until("played.length === 3 && played.at(-1).loop")
    assert np.abs(listener.last_played()).max() == pytest.approx(32767, abs=1)
    listener.press("s", "s", "c")
    listener.until("played.at(-1).duration > 4 && played.at(-1).currentTime > 0.2")
    slowed = "played.at(-1)"
    assert listener.page.evaluate(f"[{slowed}.loop, {slowed}.playbackRate, {slowed}.preservesPitch]") == [
        True,
        0.5,
        True,
    ]
    position_ms = 1000 + 1000 * listener.page.evaluate(f"({slowed}.pause(), {slowed}.currentTime)")
    listener.press("Escape")
    listener.sees("#sound-tools button", "Play")
    assert playhead_ms() == pytest.approx(position_ms, abs=50)

    listener.page.mouse.click(*listener.point_at(2500))
    listener.press("[")
    listener.has_saved("1 edit")
    assert lab.saved_rows()[0]["start_ms"] == pytest.approx(2500, abs=PIXEL_MS)


def test_the_view_zooms_and_pans_and_an_edge_can_be_dragged_while_the_other_is_out_of_view(listener, lab):
    listener.sees("#spectrogram[data-drawn] canvas")
    assert listener.viewport() == (1000, 5400)
    listener.press("PageDown", "g")
    listener.sees_no("#spectrogram canvas")
    assert listener.viewport() == (2760, 7160)
    listener.page.click("#strip", position={"x": listener.page.locator("#strip").bounding_box()["width"] - 2, "y": 5})
    assert listener.viewport() == (15600, 20000)
    listener.press("0")
    listener.sees("#ruler", "0:03")
    listener.page.mouse.move(*listener.point_at(3400))
    listener.page.mouse.wheel(0, -1500)
    listener.sees("#ruler", "0:03.40")
    assert listener.viewport()[0] > 3000
    listener.drag(3400, 3420)
    listener.has_saved("1 edit")
    assert lab.saved_rows()[0]["start_ms"] == 3000 and lab.saved_rows()[0]["end_ms"] == pytest.approx(3420, abs=2)


def test_the_picker_the_search_and_the_filters_choose_the_queue_and_the_address_keeps_the_place(listener):
    listener.page.fill("#within", "bob")
    listener.press("Enter")
    listener.has_queue("my ball .", "xxx .")
    listener.is_on("my ball .")
    assert listener.texts("#transcript .words") == ["my ball .", "xxx .", "your ball ?"]
    listener.page.fill("#within", ANN)  # as when it is chosen from the list
    listener.is_on("a ball .")
    listener.page.fill("#within", "")
    listener.press("Escape", "/")
    listener.page.keyboard.type("ball\n")
    listener.has_queue("a ball .", "my ball .")
    listener.page.check("#everyone")
    listener.has_queue("a ball .", "my ball .", "your ball ?")
    listener.page.select_option("#child", "Toy/bob")
    listener.has_queue("my ball .", "your ball ?")
    listener.press("Escape", "r", "ArrowUp")
    listener.is_on("xxx")
    listener.sees("#queue-progress", "1 of 2 reviewed")

    address, _, place = listener.page.url.partition("#")
    assert "line=1" in place
    for own_place in (f"#{place}", ""):
        listener.page.goto("about:blank")
        listener.page.goto(address + own_place)
        listener.is_on("xxx")
        listener.has_queue("my ball .", "your ball ?")
        assert listener.texts("#queue .place .words") == ["your ball ?"]


def test_next_unreviewed_passes_over_edited_lines_and_goes_round(listener):
    listener.press("j", "r", "r", "k", "k", "k")
    listener.is_on("a ball .")
    listener.press("n")
    listener.is_on("my ball .")
    listener.press("r", "r", "r", "n")
    listener.is_on("a ball .")
    listener.press("r", "n")
    listener.sees("#notice", "Every line of this queue has been reviewed")


def test_every_vote_is_shown_with_its_times_however_far_off(lab, open_tab):
    spans = {"near": (1050, 1400), "far": (17000, 17300), "farther": (19000, 19500), "other": (900, 1500)}
    votes = [{"model": model, "start_ms": start, "end_ms": end} for model, (start, end) in spans.items()]
    lab.set_columns({(BOB, 0): {"votes": votes[:3]}, (BOB, 1): {"votes": votes[3:]}})
    listener = open_tab(f"#recording={BOB}&line=0")
    listener.is_on("my ball .")
    assert [text.partition("Try")[0].partition("Hear")[0] for text in listener.texts("#lanes .caption")] == [
        "0:01.00 to 0:01.40",
        "0:17.00 to 0:17.30, 15.95 s later →",
        "0:19.00 to 0:19.50, 18.05 s later →",
        "0:01.05 to 0:01.40",
        "none",
    ]
    assert listener.page.evaluate("workspace.scrollHeight <= workspace.clientHeight")  # all fits the small window
    listener.hears("2")
    listener.press("a")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(BOB, 0): (17000, 17300)}


def test_a_line_of_a_curated_release_shows_and_keeps_its_words_in_the_next(sample, lab, open_tab):
    def curated(**options):
        transcripts = sample / "transcripts/childes/Eng-NA/Synthetic/Ben"
        streams = rough_streams(sample / "streams", ["one"])
        (streams / "one/childes/Eng-NA/Synthetic/Ben/040600.ctm").rename(streams / "one/040600.ctm")
        release = curate(transcripts, sample / "media", lab.release, streams=streams, configs=["general"], **options)
        return min((row for row in release.utterances.to_pylist() if row["speaker"] == "CHI"), key=choose)

    def choose(row):
        return (row["status"] != "reviewed", len(row["words"] or ()) < 3, row["confidence"])

    lab.folder = sample
    lab.release = sample / "out"
    before = curated()
    listener = open_tab(f"#recording=040600&line={before['utterance_index']}")
    listener.is_on(before["text"])
    assert listener.texts(".block.word") == [word["text"] for word in before["words"]]
    confidences = [float(text) for text in listener.texts("#queue .figure")]
    assert confidences == sorted(confidences)
    listener.press("ArrowLeft", "ArrowLeft")
    listener.sees(f".block.word[title*='{(before['start_ms'] - 100) / 1000 % 60:06.3f} to']")
    listener.has_saved("1 edit")
    after = curated(edits=lab.edits)
    assert after["words"] == [before["words"][0] | {"start_ms": before["start_ms"] - 100}, *before["words"][1:]]


def test_the_overview_counts_lines_at_every_step_and_leads_to_them(listener):
    listener.page.click("#tabs >> text=Overview")
    listener.sees("#overview", "From lines to clips")
    assert [" ".join(row.split()) for row in listener.texts(".card:first-child tr")[1:]] == [
        "In the transcripts 6 100.0%",
        "less: no bullet 1 16.7%",
        "With times 5 83.3%",
        "In a clip of general 5 83.3%",
        "less: asr: unintelligible 1 16.7%",
        "In a clip of asr 4 66.7%",
    ]
    rows = [" ".join(row.split()) for row in listener.texts(".card tr")]
    assert {"2 4 75%", "4 to 5 2 100%", "Toy/ann 4 75%", "Toy/bob 2 100%"} <= set(rows)
    listener.page.click("#overview >> text=asr: unintelligible")
    listener.has_queue("xxx .")
    listener.is_on("xxx")
