"""How quick the report page is with 500,000 lines, and how well an audit finds a known error rate.

python -m benchmarks.reviewing speed WORK            # needs ffmpeg, chromium and playwright
python -m benchmarks.reviewing audit RELEASE TRUTH   # TRUTH is a table of true times, as `evaluate` takes
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import CLI, corpus
from childes_aligned import Release
from childes_aligned.curation.audit.estimates import figures_of
from childes_aligned.curation.audit.population import population_of
from childes_aligned.curation.audit.records import AuditVerdict
from childes_aligned.curation.audit.sampling import draw_audit
from childes_aligned.curation.evaluation.boundaries import is_exact, read_truth
from childes_aligned.curation.history.edits import edit_of_row, write_edits
from childes_aligned.curation.history.lines import Lines
from childes_aligned.curation.report.line_table import LineTable
from childes_aligned.metadata.records import Span

LINES_AN_HOUR = 1000
HOUR_LONG_RECORDINGS = 490
LONG_RECORDING = "Bench/long/020000"
STEPS = 25
EDITS = 20_000
TARGET_MS = 200

# The time from a press until the new line's sound has started, and until its pictures are on the screen.
WATCH = """() => {
  const once = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, {once: true, capture: true}));
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
  const drawn = (box) => new Promise((resolve) => {
    const observer = new MutationObserver(() => box.hasAttribute("data-drawn") && resolve(observer.disconnect()));
    observer.observe(box, {attributes: true});
  }).then(painted);
  const pressed = Promise.race([once(window, "keydown"), once(window, "mousedown")]);
  const playing = new Promise((resolve) => {
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
      AudioBufferSourceNode.prototype.start = start;
      start.call(this);
      resolve(performance.now() + 1000 * (this.context.baseLatency + this.context.outputLatency));
    };
  });
  window.timed = Promise.all([pressed, playing, drawn(waveform), drawn(spectrogram)])
    .then(([press, ...times]) => times.map((time) => time - press.timeStamp));
}"""

WATCH_OPENING = """window.opened = new Promise((resolve) => new MutationObserver(() => {
  if (document.querySelector("#spectrogram[data-drawn]")) resolve(performance.now());
}).observe(document, {subtree: true, attributeFilter: ["data-drawn"]}))"""


def large_release(work: Path) -> Path:
    """490 recordings of an hour and one of ten, as mp3. Every line is the child's, and has words and a confidence."""
    folder = work / "reviewing"
    if (folder / "release/release.json").exists():
        return folder
    sources = {hours: corpus(work, "mp3", 1, hours) for hours in (1, 10)}
    hours_of = {f"Bench/kid{number:04}/020000": 1 for number in range(HOUR_LONG_RECORDINGS)} | {LONG_RECORDING: 10}
    random = np.random.default_rng(0)
    tables: dict[str, list[pa.Table]] = {"recordings": [], "utterances": [], "clips": []}
    for name, hours in hours_of.items():
        media = folder / "media" / f"{name}.mp3"
        media.parent.mkdir(parents=True, exist_ok=True)
        media.hardlink_to(next(sources[hours].rglob("*.mp3")))
        for table, rows in _rows_of(name, hours, Release(sources[hours] / "release"), random).items():
            tables[table].append(rows)
    shutil.copytree(sources[1] / "release", folder / "release")
    for table, pieces in tables.items():
        pq.write_table(pa.concat_tables(pieces), folder / f"release/{table}.parquet", row_group_size=100_000)
    return folder


def _rows_of(name: str, hours: int, model: Release, random: np.random.Generator) -> dict[str, pa.Table]:
    [first_line] = model.utterances[:1].to_pylist()
    [first_clip] = model.clips[:1].to_pylist()
    lines = []
    clips = []
    for index in range(LINES_AN_HOUR * hours):
        start = index * 3_600_000 // LINES_AN_HOUR + int(random.integers(1000))
        words = [
            {"text": f"word{random.integers(5000)}", "start_ms": start + 300 * n, "end_ms": start + 300 * (n + 1)}
            for n in range(random.integers(2, 7))
        ]
        own = {
            "recording_id": name,
            "text": " ".join(word["text"] for word in words) + " .",
            "start_ms": start,
            "end_ms": words[-1]["end_ms"],
            "confidence": random.beta(6, 1),
        }
        lines.append(first_line | own | {"utterance_index": index, "words": words})
        clips.append(first_clip | own | {"clip_id": f"{name}/{index}", "child_id": name, "utterance_indices": [index]})
    recording = model.recordings.to_pylist()[0] | {"recording_id": name, "path": name}
    return {
        "recordings": pa.Table.from_pylist([recording], model.recordings.schema),
        "utterances": pa.Table.from_pylist(lines, model.utterances.schema),
        "clips": pa.Table.from_pylist(clips, model.clips.schema),
    }


def write_many_edits(release: Release, path: Path) -> None:
    """As after weeks of work, with edits in every recording."""
    lines = LineTable(release)
    edits = {}
    for name in lines.recordings.names:
        hashes = Lines.of(lines.plain_lines(name))
        rows = lines.lines_of(name).to_pylist()[:: len(lines) // EDITS]
        edits[name] = tuple(edit_of_row(row | {"verdict": "accept", "saved_at": 1e9}, hashes) for row in rows)
    write_edits(path, edits)


@contextmanager
def served(folder: Path, edits: Path, cache: str) -> Iterator[str]:
    command = [CLI, "report", folder / "release", "--media-root", folder / "media", "--edits", edits]
    environment = {**os.environ, "CHILDES_ALIGNED_CACHE": cache}
    start = time.perf_counter()
    server = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    try:
        url = server.stdout.readline().split()[1]
        print(f"  {'the command, until it prints the address':<48} {time.perf_counter() - start:.2f} s")
        yield url
    finally:
        server.terminate()
        server.wait()


def time_opening(page: Page, url: str) -> None:
    page.add_init_script(WATCH_OPENING)
    page.goto(url)
    print(f"  {'the page, until its first line is drawn':<48} {page.evaluate('opened') / 1000:.2f} s")


def time_steps(page: Page, label: str, key: str | None) -> None:
    """Each line is heard to its end before the next press. With no key, a far line of the queue is clicked."""
    page.keyboard.press("Escape")
    page.keyboard.press("Space")
    page.wait_for_selector("#playhead.playing")
    times = []
    for step in range(STEPS):
        page.wait_for_selector("#playhead:not(.playing)")
        far_row = page.locator("#queue .row").nth(99 if step % 2 == 0 else 0)
        if key is None:
            page.click("text=Later lines")
            page.wait_for_function("() => !document.querySelector('#queue .place')")
            far_row.scroll_into_view_if_needed()
        page.evaluate(WATCH)
        if key:
            page.keyboard.press(key)
        else:
            far_row.click()
        times.append(page.evaluate("timed"))
    columns = zip(("playing", "waveform", "spectrogram"), np.transpose(times), strict=True)
    figures = ", ".join(f"{name} {np.median(own):.0f} ms (most {own.max():.0f})" for name, own in columns)
    late = sum(max(playing, waveform) > TARGET_MS for playing, waveform, _ in times)
    print(f"  {label:<48} {figures}; {late} of {STEPS} not drawn and playing within {TARGET_MS} ms")


def speed(work: Path) -> None:
    folder = large_release(work)
    edits = folder / "edits.json"
    with sync_playwright() as tools, tempfile.TemporaryDirectory() as cache:
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"))
        for count, media in ((0, "never been opened"), (EDITS, "been opened before")):
            edits.unlink(missing_ok=True)
            if count:
                write_many_edits(Release(folder / "release"), edits)
            print(f"With {count:,} edits and media that have {media}, at a load of {os.getloadavg()[0]:.1f}:")
            window = {"width": 1440, "height": 900}
            with served(folder, edits, cache) as url, browser.new_context(viewport=window) as context:
                page = context.new_page()
                time_opening(page, url)
                time_steps(page, "accept, and the next line, in another recording", "a")
                page.fill("#within", LONG_RECORDING)
                page.wait_for_selector(f"#where:has-text('{LONG_RECORDING}')")
                time_steps(page, "accept, and the next line, in 10 hours", "a")
                time_steps(page, "a line that was not loaded ahead, in 10 hours", None)


def audit(release: Path, truth: Path, size: int = 200, seeds: int = 1000) -> None:
    """The true times stand in for a listener who makes no mistake."""
    true_spans = {row.key: row.span for row in read_truth(truth)}
    population = population_of(Release(release))
    is_error = {}
    for row in population.to_pylist():
        key = (row["recording_id"], row["utterance_index"])
        is_error[key] = not is_exact(Span(row["start_ms"], row["end_ms"]), true_spans.get(key))
    true_rate = np.mean(list(is_error.values()))
    # The lines are repeated, so that the sample is a small part of them, as it is of a real release.
    population = pa.concat_tables([population] * 100)
    rates = []
    for seed in range(seeds):
        drawn = draw_audit(population, "", seed, size)
        verdicts = (AuditVerdict.EDGE if is_error[line[:2]] else AuditVerdict.RIGHT for line in drawn.sample)
        sample = tuple(line._replace(verdict=verdict) for line, verdict in zip(drawn.sample, verdicts, strict=True))
        rates.append(figures_of(drawn._replace(sample=sample)).whole.errors)
    estimates, lows, highs = np.transpose(rates)
    print(
        f"{len(is_error)} lines, true error rate {true_rate:.1%}, mean estimate {estimates.mean():.1%}, "
        f"mean interval {lows.mean():.1%} to {highs.mean():.1%}, "
        f"which holds the truth in {np.mean((lows <= true_rate) & (true_rate <= highs)):.1%} of {seeds} audits"
    )


if __name__ == "__main__":
    {"speed": speed, "audit": audit}[sys.argv[1]](*map(Path, sys.argv[2:]))
