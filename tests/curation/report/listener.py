"""A small corpus with short lines, and a listener who works on it in a real browser."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from childes_aligned import import_release, report
from tests.making import babble, chat, encode, put

ANN = "childes/Eng-NA/Toy/Ann/020000"
BOB = "childes/Eng-NA/Toy/Bob/040000"
LINES = {
    ANN: [
        ("MOT", "what is that ?", 500, 900),
        ("CHI", "a ball .", 3000, 3400),
        ("CHI", "(be)cause it rolls .", 6000, 6400),
        ("MOT", "does it ?", 7000, 7400),
        ("CHI", "no time here ."),
        ("MOT", "oh well .", 11000, 11400),
        ("CHI", "ballon [% <img src=x onerror=alert(1)>] .", 14000, 14400),
    ],
    BOB: [
        ("CHI", "my ball .", 1000, 1400),
        ("CHI", "xxx .", 4000, 4400),
        ("MOT", "your ball ?", 6000, 6400),
    ],
}

# This keeps whatever the page plays: a source of Web Audio or, for slow speech, an audio element.
KEEP_WHAT_IS_PLAYED = """
window.played = [];
for (const [kind, method] of [[AudioBufferSourceNode, "start"], [HTMLAudioElement, "play"]]) {
  const original = kind.prototype[method];
  kind.prototype[method] = function () {
    played.push(this);
    this.addEventListener("ended", () => (this.hasEnded = true));
    return original.call(this);
  };
}
"""


class Lab:
    """A folder with transcripts, media, a release and a file of edits."""

    def __init__(self, folder):
        self.folder = folder
        self.release = folder / "release"
        self.edits = folder / "edits.json"
        self.server = None

    def make(self):
        for number, (name, lines) in enumerate(LINES.items()):
            self.write_transcript(name, lines)
            encode(self.media(name), babble(20, seed=number))
        self.next_release()

    def media(self, name):
        return self.folder / "media" / f"{name}.wav"

    def write_transcript(self, name, lines):
        put(self.folder / "transcripts" / f"{name}.cha", chat(*lines, age="2;00." if name == ANN else "4;00."))

    def next_release(self, edits=None):
        """The status and times of each line, once the edits have been applied."""
        release = import_release(
            self.folder / "transcripts",
            self.release,
            media_root=self.folder / "media",
            configs=["general", "asr"],
            edits=edits or (self.edits if self.edits.exists() else None),
            jobs=1,
        )
        return {
            (row["recording_id"], row["utterance_index"]): (row["status"], row["start_ms"], row["end_ms"])
            for row in release.utterances.to_pylist()
        }

    def edited_in_next_release(self, edits=None):
        """The times of each line that is not as its transcript has it. A rejected line has none."""
        lines = self.next_release(edits)
        return {
            key: (start, end) if status == "reviewed" else None
            for key, (status, start, end) in lines.items()
            if status != "original" and (key != (ANN, 4) or status == "reviewed")
        }

    def set_columns(self, values):
        """Give lines what only an aligner would, such as words and votes."""
        table = pq.read_table(path := self.release / "utterances.parquet")
        rows = [row | values.get((row["recording_id"], row["utterance_index"]), {}) for row in table.to_pylist()]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), path)

    def saved_rows(self):
        return json.loads(self.edits.read_text())["edits"] if self.edits.exists() else []

    def start(self):
        self.server = report(self.release, self.folder / "media", edits=self.edits)
        return self.server.url

    def stop(self):
        if self.server:
            self.server.__exit__()
        self.server = None


class Listener:
    """One tab."""

    def __init__(self, page):
        self.page = page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def sees(self, selector, text=None):
        self.page.locator(selector, has_text=text).first.wait_for()

    def sees_no(self, selector, text=None):
        self.page.locator(selector, has_text=text).first.wait_for(state="hidden")

    def is_on(self, text):
        self.sees("#text", text)
        self.sees("#waveform[data-drawn]")

    def has_times(self, start, end):
        self.until(f"start_ms.value === '{start}' && end_ms.value === '{end}'")

    def has_saved(self, count):
        self.page.locator("#saving").get_by_text(f"{count} saved in").wait_for()

    def until(self, condition):
        self.page.wait_for_function(f"() => {condition}")

    def hears(self, *keys):
        """Press keys that play something, and wait for the sound to end."""
        count = self.page.evaluate("played.length")
        self.press(*keys)
        self.has_heard(count + 1)

    def has_heard(self, count):
        """Wait until the page has played this many sounds, the last of them to its end."""
        self.until(f"played.length === {count} && played.at(-1).hasEnded && !playhead.classList.contains('playing')")

    def last_played(self):
        return 32768 * np.array(self.page.evaluate("[...played.at(-1).buffer.getChannelData(0)]"))

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def has_queue(self, *texts):
        shown = "JSON.stringify([...document.querySelectorAll('#queue .words')].map((words) => words.textContent))"
        self.page.wait_for_function(f"(wanted) => {shown} === JSON.stringify(wanted)", arg=list(texts))

    def viewport(self):
        view = self.page.evaluate("import('./state.js').then(({state}) => state.viewport)")
        return view["start_ms"], view["end_ms"]

    def point_at(self, ms):
        start, end = self.viewport()
        box = self.page.locator("#overlay").bounding_box()
        return box["x"] + box["width"] * (ms - start) / (end - start), box["y"] + box["height"] / 4

    def drag(self, from_ms, to_ms):
        self.page.mouse.move(*self.point_at(from_ms))
        self.page.mouse.down()
        self.page.mouse.move(*self.point_at(to_ms), steps=3)
        self.page.mouse.up()

    def comes_back(self):
        """The page asks the server for news as soon as its window has the focus."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")
