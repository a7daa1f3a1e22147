"""The ways in which a listener's work could be lost, or false work be saved."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.curation.report.listener import ANN, BOB, LINES


def test_undo_takes_back_the_last_action_and_leaves_the_next_lines_correction(listener, lab):
    listener.press("j", "ArrowLeft", "k", "r", "u")
    listener.sees("#notice", 'Undone. "a ball ." is now unreviewed')
    listener.is_on("a ball .")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 2): (5950, 6400)}


def test_undoing_a_rejection_gives_back_the_corrected_times_and_redo_rejects_again(listener, lab):
    listener.press("ArrowLeft", "Shift+ArrowRight", "Alt+Shift+ArrowRight", "r", "Control+z")
    listener.sees("#notice", "accepted from 0:02.950 to 0:03.460")
    listener.press("Control+Shift+z")
    listener.sees("#facts .reject")
    listener.press("u")
    listener.sees("#facts .accept")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 1): (2950, 3460)}


def test_edits_made_while_the_server_is_stopped_are_marked_and_saved_when_it_is_back(listener, lab):
    listener.press("ArrowLeft")
    listener.has_saved("1 edit")
    url = lab.server.url
    lab.stop()
    listener.press("j", "r")
    listener.sees("#saving.unsaved", "1 change not saved")
    listener.sees("#queue .reject:has(.unsaved)", "it rolls")
    listener.sees("#banners", "The server does not answer")
    assert len(lab.saved_rows()) == 1

    assert lab.start() == url
    listener.has_saved("2 edits")
    listener.sees_no("#banners .banner")
    listener.is_on("ballon")
    assert lab.edited_in_next_release() == {(ANN, 1): (2950, 3400), (ANN, 2): None}


def test_the_unsaved_edits_of_a_closed_tab_reach_their_lines_even_in_a_new_release(listener, lab, open_tab):
    lab.stop()
    listener.press("ArrowLeft", "j", "r")
    listener.sees("#saving", "2 changes not saved")
    listener.page.close()
    lab.write_transcript(ANN, [("MOT", "look .", 100, 400), *LINES[ANN]])
    lab.next_release()

    tab = open_tab()
    tab.has_saved("2 edits")
    tab.sees("#queue .accept", "a ball")
    tab.sees("#queue .reject", "it rolls")
    lines = lab.next_release()
    assert [lines[ANN, n][:2] for n in (1, 2, 3)] == [("original", 500), ("reviewed", 2950), ("unresolved", None)]


def test_a_program_that_takes_the_port_is_not_sent_the_secret_and_the_edits_can_be_downloaded(listener, lab):
    asked = []

    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(f"{self.path} {self.headers}")
            self.send_error(404)

        do_POST = do_GET

    server = lab.server
    lab.stop()
    listener.press("r")
    listener.sees("#banners", "The server does not answer")
    listener.sees("#text", "it rolls")
    with ThreadingHTTPServer(server.server_address, Stranger) as stranger:
        threading.Thread(target=stranger.serve_forever, args=[0.01]).start()
        try:
            listener.sees("#banners", "Another program")
        finally:
            stranger.shutdown()
    assert asked and not any(server.secret in request for request in asked)
    with listener.page.expect_download() as download:
        listener.page.click("text=Download them")
    assert lab.edited_in_next_release(download.value.path()) == {(ANN, 1): None}


def test_a_tab_that_accepts_a_line_that_another_has_retimed_shows_a_conflict(listener, lab, open_tab):
    other = open_tab()
    other.is_on("a ball .")
    other.page.route("**/edits?", lambda route: route.fulfill(json={"edits": [], "misfits": []}))  # it gets no news
    listener.press("ArrowLeft")
    listener.has_saved("1 edit")
    other.hears("Space")
    other.press("a")
    other.sees("#banners", "Saved: accepted from 0:02.950 to 0:03.400. Yours: accepted from 0:03.000 to 0:03.400.")
    other.sees("#saving", "1 change not saved")
    assert [row["start_ms"] for row in lab.saved_rows()] == [2950]

    other.page.click("text=Keep mine")
    other.has_saved("1 edit")
    listener.comes_back()
    listener.has_times("0:03.000", "0:03.400")
    listener.press("u")
    listener.sees("#notice", "Another tab or listener has changed this line since")
    assert lab.edited_in_next_release() == {(ANN, 1): (3000, 3400)}


def test_an_edit_whose_line_has_other_words_now_is_flagged_until_the_line_is_heard_again(listener, lab):
    listener.press("ArrowLeft")
    listener.has_saved("1 edit")
    lab.write_transcript(ANN, [LINES[ANN][0], ("CHI", "a doll .", 3000, 3400), *LINES[ANN][2:]])
    lab.edits.rename(lab.folder / "aside.json")
    lab.next_release()
    (lab.folder / "aside.json").rename(lab.edits)

    listener.page.reload()
    listener.page.click("text=Show the lines")
    listener.has_queue("a doll .")
    listener.sees("#facts", 'When a line here read "a ball .", it was accepted from 0:02.950')
    listener.has_saved("0 edits")
    assert listener.texts(".accept") == []

    listener.hears("2")  # the old edit's times
    listener.press("a")
    listener.has_saved("1 edit")
    listener.sees_no("#banners .banner")
    assert lab.edited_in_next_release() == {(ANN, 1): (2950, 3400)}


def test_a_start_that_is_moved_past_its_end_is_refused_by_key_by_pointer_and_by_typing(listener, lab):
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}))"
    listener.page.evaluate(f"for (let n = 0; n < 11; n += 1) {press}")  # one run of presses, however slow the machine
    listener.sees("#notice", "The move is refused")
    listener.has_times("0:03.000", "0:03.400")
    listener.drag(3000, 3800)
    listener.sees("#notice", "the start must be at least 50 ms before the end")
    for typed, problem in (("0:99", "must be at least"), ("soon", "is not a time"), ("3.39", "must be at least")):
        listener.page.fill("#start_ms", typed)
        listener.press("Enter")
        listener.sees("#notice", problem)
        listener.has_times("0:03.000", "0:03.400")
    listener.has_saved("0 edits")
    assert lab.edited_in_next_release() == {}


def test_a_neighbour_that_is_clicked_is_the_one_selection_and_the_queue_keeps_its_place(listener, lab):
    listener.page.click("#transcript .row:has-text('what is that')")
    listener.is_on("what is that")
    assert listener.texts(".row.selected .words") == ["what is that ?"]
    listener.press("j")
    listener.is_on("it rolls")
    listener.page.click("#lanes .block:has-text('MOT: does it')")
    listener.is_on("does it")
    assert listener.texts(".row.selected .words") == ["does it ?"]
    listener.press("r")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 3): None}


def test_a_typed_time_goes_to_its_own_line_when_another_is_clicked(listener, lab):
    listener.page.fill("#start_ms", "2.5")
    listener.page.click("#queue .row:has-text('it rolls')")
    listener.is_on("it rolls")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 1): (2500, 3400)}


def test_holding_a_accepts_one_line_and_a_line_that_has_not_been_heard_is_not_accepted(listener, lab):
    listener.press("a")
    listener.sees("#notice", "Hear the line first")
    listener.has_heard(1)
    listener.page.keyboard.down("a")
    listener.is_on("it rolls")
    listener.has_heard(2)  # so only the holding of the key is against it
    for _ in range(15):
        listener.page.keyboard.down("a")
    listener.page.keyboard.up("a")
    listener.press("j")
    listener.is_on("ballon")
    listener.has_saved("1 edit")
    assert lab.edited_in_next_release() == {(ANN, 1): (3000, 3400)}


def test_a_release_that_is_made_again_is_shown_and_its_edits_can_be_taken_back(listener, lab):
    listener.press("ArrowLeft")
    listener.has_saved("1 edit")
    lab.write_transcript(ANN, [("CHI", "look .", 100, 400), *LINES[ANN]])
    lab.next_release()
    listener.comes_back()
    listener.sees("#notice", "The release has been made again")
    listener.sees("#title", "1.1.0")
    listener.sees("#saving", "0 edits saved in edits.json, and 1 more in the release")
    listener.sees("#queue-progress", "1 of 7 reviewed")
    listener.is_on("a ball .")
    listener.sees("#facts", "In this release: reviewed")

    listener.press("x")
    listener.sees("#facts", "Its edit is taken back")
    listener.sees("#queue-progress", "0 of 7 reviewed")
    assert lab.next_release()[ANN, 2] == ("original", 3000, 3400)


def test_a_missing_file_gives_a_plain_message_and_nothing_of_the_line_before(lab, open_tab):
    lab.start()
    lab.media(BOB).rename(lab.folder / "aside.wav")
    listener = open_tab(f"#recording={ANN}&line=6")
    listener.is_on("ballon")
    listener.press("j")
    listener.sees("#sound-message", "This recording cannot be played")
    listener.sees("#text", "my ball .")
    assert "040000.wav" in listener.texts("#sound-message")[0]
    assert listener.page.locator("#waveform").is_hidden()
    listener.press("a")
    listener.sees("#notice.problem")

    (lab.folder / "aside.wav").rename(lab.media(BOB).with_suffix(".flac"))
    listener.page.click("text=Try again")
    listener.is_on("my ball .")
    assert lab.saved_rows() == []


def test_a_file_of_edits_that_is_damaged_meanwhile_is_not_overwritten(listener, lab):
    listener.press("r")
    listener.has_saved("1 edit")
    whole = lab.edits.read_text()
    lab.edits.write_text(f"<<<<<<< a merge\n{whole}")
    listener.press("r")
    listener.sees("#saving", "1 change not saved")
    listener.sees("#banners", "edits.json is not a file of edits")
    assert lab.edits.read_text().startswith("<<<<<<<")
    lab.edits.write_text(whole)
    listener.has_saved("2 edits")
