"""The server, as any client of it meets it."""

import json
import shutil
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from childes_aligned import ChildesAlignedError, Release, import_release, report
from childes_aligned.curation.report.page_edits import PageEdits
from childes_aligned.curation.report.shared_file import ConflictError
from childes_aligned.metadata.storage.paths import cache_folder
from tests.curation.report.listener import ANN, BOB, LINES
from tests.making import ROOT, babble, encode


def ask(url, body=None, **query):
    """The status and the answer."""
    data = None if body is None else json.dumps(body).encode()
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}?{urlencode(query)}", data)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        is_json = response.headers["Content-Type"] == "application/json"
        return response.status, json.load(response) if is_json else response.read().decode(errors="replace")


def edit(index, verdict, *span, **more):
    row = {"recording_id": ANN, "utterance_index": index, "text": LINES[ANN][index][1], "verdict": verdict}
    return row | dict(zip(["start_ms", "end_ms"], span, strict=False)) | more


def test_nothing_is_served_or_saved_without_the_secret_and_only_the_pages_files_with_it(lab, tmp_path):
    url = lab.start()
    wrong = url.replace(lab.server.secret, "guess")
    assert {ask(wrong + name)[0] for name in ("", "overview", "audio")} == {404}
    assert ask(wrong + "edits", edit(1, "reject"))[0] == 404 and not lab.edits.exists()
    assert {ask(url + name)[0] for name in ("content.py", "../server.py", "vendor")} == {400}
    with report(lab.release, lab.folder / "media", edits=tmp_path / "other.json") as other:
        assert other.secret != lab.server.secret
    assert [folder.stat().st_mode & 0o777 for folder in cache_folder("report").iterdir()] == [0o700] * 2


def test_a_second_server_of_one_file_has_its_own_address_and_neither_loses_the_others_edits(lab):
    first = lab.start()
    with report(lab.release, lab.folder / "media", edits=lab.edits) as second, ThreadPoolExecutor(4) as pool:
        assert second.url != first and second.secret != lab.server.secret
        answers = pool.map(lambda n: ask((first, second.url)[n % 2] + "edits", edit(n, "reject")), range(7))
        assert [status for status, _ in answers] == [200] * 7
        assert len(ask(first + "edits")[1]["edits"]) == len(lab.saved_rows()) == 7
        with pytest.raises(ChildesAlignedError, match=f"Port {second.server_port} cannot be used"):
            report(lab.release, lab.folder / "media", edits=lab.edits, port=second.server_port)
    lab.stop()
    assert lab.start() == first


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (edit(1, "accept", 3390, 3400), "too short for speech"),
        (edit(1, "accept", 3500, 3400), "no time span"),
        (edit(1, "accept", 3000, 21_000), "after the media"),
        (edit(1, "accept", 3000, 3400, duration_ms=25_000), "media of another length"),
        (edit(1, "approve"), "approve"),
        ({"recording_id": ANN}, "verdict"),
    ],
)
def test_an_impossible_edit_is_refused(lab, row, problem):
    status, message = ask(lab.start() + "edits", row)
    assert status == 400 and problem in message and not lab.edits.exists()


VALUES = st.sampled_from([None, {"verdict": "reject"}, {"verdict": "accept", "start_ms": 100, "end_ms": 900}])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 2), VALUES, VALUES), max_size=8))
def test_a_save_replaces_only_the_edit_that_was_expected_and_can_be_repeated(lab, saves):
    lab.edits.unlink(missing_ok=True)
    pages = [PageEdits(Release(lab.release), lab.edits) for _ in range(2)]
    truth = {}
    for page, index, value, expected in saves:
        row = edit(index, None, expected=expected) | (value or {})
        if truth.get(index) in (expected, value):
            pages[page].save(row)
            truth[index] = value
        else:
            with pytest.raises(ConflictError):
                pages[page].save(row)
    for page in pages:
        assert {row["utterance_index"]: row["value"] for row in page.rows()} == {n: v for n, v in truth.items() if v}


def test_an_edit_outranks_an_earlier_one_from_a_clock_that_is_ahead(lab):
    ahead = edit(1, "reject", saved_at=4e9)
    lab.edits.write_text(json.dumps({"format": "childes-aligned edits 1", "edits": [ahead]}))
    lab.next_release()
    PageEdits(Release(lab.release), lab.edits).save(edit(1, "accept", 2900, 3400))
    assert lab.edited_in_next_release() == {(ANN, 1): (2900, 3400)}


def test_an_edit_that_is_undone_after_another_release_has_applied_it_is_taken_back_there(lab):
    page = PageEdits(Release(shutil.copytree(lab.release, lab.folder / "shown")), lab.edits)
    page.save(edit(1, "reject"))
    assert lab.edited_in_next_release() == {(ANN, 1): None}
    page.save(edit(1, None))
    assert lab.edited_in_next_release() == {}


@pytest.mark.parametrize(
    ("filters", "texts"),
    [
        ({"words": "BALL"}, ["a ball .", "my ball ."]),
        ({"words": "ball* my"}, ["my ball ."]),
        ({"words": "because"}, ["(be)cause it rolls ."]),
        ({"words": "[% \\ ^ é+"}, []),
        ({"age": "4 to 5", "status": "in a clip"}, ["my ball .", "xxx ."]),
        ({"status": "left out"}, ["no time here ."]),
        ({"status": "rejected"}, ["does it ?"]),
        ({"reason": "asr: unintelligible"}, ["xxx ."]),
        ({"child": "nobody"}, []),
    ],
)
def test_the_queue_has_the_lines_that_pass_the_filters(lab, filters, texts):
    ask(lab.start() + "edits", edit(3, "reject"))
    assert [line["text"] for line in ask(lab.server.url + "queue", **filters)[1]["lines"]] == texts


def test_the_queue_and_the_audit_take_whichever_speakers_the_clips_are_of(lab):
    import_release(lab.folder / "transcripts", lab.folder / "adults", speakers="Mother")
    with report(lab.folder / "adults", lab.folder / "media", edits=lab.edits) as server:
        assert {line["speaker"] for line in ask(server.url + "queue")[1]["lines"]} == {"MOT"}
        sample = ask(server.url + "start-audit", {"seed": 0, "size": 10})[1]["sample"]
        assert sorted(line["text"] for line in sample) == ["does it ?", "oh well .", "what is that ?", "your ball ?"]
        verdict = {"audit": ask(server.url + "audit")[1]["key"], "position": 0, "expected": None}
        assert [ask(server.url + "audit", verdict | {"verdict": v})[0] for v in ("wrong", "wrong", "right", "?")] == [
            200,
            200,
            409,
            400,
        ]
        assert ask(server.url + "recording", recording=ANN)[1]["duration_ms"] == 20_000  # known only from the media


def test_media_that_are_replaced_or_a_release_that_is_removed_give_a_message(lab):
    url = lab.start()
    span = {"recording": BOB, "start_ms": 0, "end_ms": 100}
    assert ask(url + "audio", **span)[0] == 200
    assert "at most 300 s" in ask(url + "audio", **span | {"end_ms": 400_000})[1]
    encode(lab.media(BOB), babble(20, seed=9))
    assert "is not the edit that the release was timed on" in ask(url + "audio", **span)[1]
    shutil.rmtree(lab.release)
    assert "is not a release" in ask(url + "states")[1]["problem"]
    assert ask(url + "edits", edit(1, "reject"))[0] == 200


@pytest.mark.parametrize("name", ["curated", "pushed", "keywords"])
def test_releases_and_edits_of_the_first_version_open_whole(tmp_path, name):
    stored = shutil.copytree(ROOT / "tests/released/37bf99d", tmp_path / "stored")
    with report(stored / name, stored / "media", edits=stored / "edits.json") as server:
        [line, *_] = ask(server.url + "queue")[1]["lines"]
        place = {"recording": line["recording_id"], "line": line["utterance_index"]}
        assert [ask(server.url + name, **place)[0] for name in ("recording", "line", "overview")] == [200] * 3
        assert line["text"] or ask(server.url + "line", **place)[1]["clip_text"]
        edits = ask(server.url + "edits")[1]
        assert len(edits["edits"]) + len(edits["misfits"]) == 2
        if name == "curated":
            assert {row["utterance_index"]: row["value"].get("start_ms") for row in edits["edits"]} == {
                1: None,
                3: 7900,
            }


def test_a_large_release_makes_a_small_page(lab, open_tab):
    for name in ("recordings", "utterances", "clips"):
        table = pq.read_table(path := lab.release / f"{name}.parquet")
        rows = [
            row | {column: f"z{copy}/{row[column]}" for column in {"recording_id", "clip_id"} & set(row)}
            for copy in range(200)
            for row in table.to_pylist()
        ]
        if name == "utterances":
            rows += [rows[0] | {"utterance_index": index, "text": f"line {index} ."} for index in range(7, 5000)]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    listener = open_tab()
    listener.sees("#position", "1 of 1,000")
    listener.page.locator("#transcript").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    listener.sees("#transcript", "line 4999")
    assert listener.page.locator("*").count() < 1000
    listener.page.click("#queue .row >> nth=99")
    listener.press("j", "j")
    listener.sees("#position", "102 of 1,000")
    listener.page.fill("#within", f"z177/{BOB}")
    listener.sees("#where", f"z177/{BOB}, line 0")
