import json
import os
import shutil
import urllib.error
import urllib.request

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from childes_aligned import curate, report
from tests.making import rough_streams

NOTE_PLAYS = """
const start = AudioBufferSourceNode.prototype.start;
window.played = [];
AudioBufferSourceNode.prototype.start = function (...times) {
  played.push([times[2], this.buffer.getChannelData(0).some((value) => Math.abs(value) > 0.05)]);
  return start.apply(this, times);
};
"""


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must test the page"
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as tools:
        tab = tools.chromium.launch(executable_path=chromium).new_page()
        tab.set_default_timeout(20_000)
        tab.add_init_script(NOTE_PLAYS)
        tab.asked, tab.errors = [], []
        tab.on("request", lambda request: tab.asked.append(request.url))
        tab.on("pageerror", lambda error: tab.errors.append(error))
        yield tab


def curated(sample, **options):
    return curate(
        sample / "transcripts",
        sample / "media",
        sample / "out",
        streams=rough_streams(sample / "s"),
        configs=["general"],
        **options,
    )


def test_a_listener_plays_edits_and_saves_and_the_next_release_applies_it(sample, page):
    path = next((sample / "transcripts").rglob("040600.cha"))
    path.write_text(path.read_text().replace("monkeys better", "monkeys [% <img src=x onerror=alert(1)>] better"))
    lines = [row for row in curated(sample).utterances.to_pylist() if row["speaker"] == "CHI" and row["start_ms"]]
    moved, rejected, undone = sorted(lines, key=lambda row: row["confidence"])[:3]
    with report(sample / "out", sample / "media", edits=sample / "edits.json") as server:
        page.goto(server.url)
        page.get_by_text(f"CHI: {moved['text']}").wait_for()
        for key in ("Space", "ArrowLeft", "Shift+ArrowRight", "Shift+ArrowRight", "a", "r", "r"):
            page.keyboard.press(key)
        page.get_by_text("3 edits saved").wait_for()
        page.keyboard.press("k")
        page.keyboard.press("u")
        page.locator("li.current:not(.reject)", has_text=undone["text"]).wait_for()
        page.get_by_text("2 edits saved").wait_for()
        assert len(json.loads((sample / "edits.json").read_text())["edits"]) == 2
        assert page.evaluate("played")[0] == [(moved["end_ms"] - moved["start_ms"]) / 1000, True]
        assert (page.locator("img").count(), page.locator("li", has_text="<img src").count(), page.errors) == (0, 1, [])
        page.reload()
        page.locator("li.reject").wait_for()
        assert all(url.startswith(server.url) for url in page.asked)
    rows = {
        (r["recording_id"], r["utterance_index"]): r
        for r in curated(sample, edits=sample / "edits.json").utterances.to_pylist()
    }
    after = [rows[row["recording_id"], row["utterance_index"]] for row in (moved, rejected, undone)]
    assert [(row["status"], row["start_ms"], row["end_ms"]) for row in after[:2]] == [
        ("reviewed", moved["start_ms"] - 50, moved["end_ms"] + 100),
        ("unresolved", None, None),
    ]
    assert after[2] == undone


def test_five_thousand_recordings_make_a_small_page(sample, page):
    for name in ("recordings", "utterances", "clips"):
        table = pq.read_table(path := sample / f"release/{name}.parquet")
        copies = [table]
        for n in range(1, 1000):
            copies.append(table)
            for column in {"recording_id", "clip_id"} & set(table.column_names):
                renamed = pa.array([f"z{n}/{value}" for value in table[column].to_pylist()])
                copies[-1] = copies[-1].set_column(
                    table.column_names.index(column), table.schema.field(column), renamed
                )
        pq.write_table(pa.concat_tables(copies), path)
    with report(sample / "release", sample / "media", edits=sample / "edits.json") as server:
        page.goto(server.url)
        page.get_by_text("1 of 26,000").wait_for()
        assert page.locator("*").count() < 600
        page.fill("#find", "z777/childes/Eng-NA/Synthetic/Dev/050120")
        page.get_by_text("z777/childes/Eng-NA/Synthetic/Dev/050120, line 1").wait_for()


def test_nothing_is_served_without_the_secret(sample):
    with report(sample / "release", sample / "media", edits=sample / "edits.json") as server:
        for url in (server.url.replace(server.secret, "guess") + "overview", server.url + "content.py"):
            with pytest.raises(urllib.error.HTTPError):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)
