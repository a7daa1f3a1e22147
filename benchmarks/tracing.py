"""`locate` with no hints, against FFT cross-correlation: python -m benchmarks.tracing WORK FOREIGN MEDIA [MEDIA ...]

300 clips are cut from MEDIA and spoilt, and 100 from FOREIGN, which is not searched. The media are made up to ten hours
with copies of themselves played at other speeds.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import fft

from childes_aligned import locate
from childes_aligned.builder.audio.correlation import PER_MS, narrow
from childes_aligned.builder.audio.recording import Recording

_BLOCK = 1 << 17
_CHECKED = 12  # clips that the exhaustive search is timed on


def decoded(path: Path) -> np.ndarray:
    return np.concatenate(list(Recording(path).blocks()))


def excerpt(audio: np.ndarray, random: np.random.Generator) -> tuple[int, np.ndarray]:
    """One to three seconds, at least as loud as the recording is on average."""
    while True:
        length = int(random.uniform(1, 3) * 16_000)
        at = int(random.integers(len(audio) - length))
        if audio[at : at + length].std() > audio[::50].std():
            return at, audio[at : at + length]


def make(work: Path, foreign: Path, roots: list[Path]) -> dict[str, tuple[str, float] | None]:
    random, truth = np.random.default_rng(0), {}
    paths = {
        f"Real/k{n:03}/020000": p for n, p in enumerate(p for root in roots for p in sorted(root.rglob("*.mp[34]")))
    }
    sources = {name: decoded(path) for name, path in paths.items()}
    for name, path in paths.items():
        (work / "media" / name).parent.mkdir(parents=True)
        (work / "media" / f"{name}{path.suffix}").symlink_to(path.absolute())
    (work / "clips").mkdir()
    joined = np.concatenate(list(sources.values()))
    left = 10 * 3600 * 16_000 - len(joined)
    for number, speed in enumerate([0.87, 1.12, 0.78, 1.23, 0.7, 1.35, 0.93]):
        if left > 0:
            other = soxr.resample(joined, 16_000 * speed, 16_000, "LQ")[:left]
            soundfile.write(work / f"media/other{number}.wav", other.clip(-1, 1), 16_000)
            left -= len(other)
    strangers = [decoded(path) for path in sorted(foreign.rglob("*.mp[34]"))]
    for number in range(400):
        name = list(sources)[random.integers(len(sources))]
        at, clip = excerpt(sources[name] if number < 300 else strangers[number % len(strangers)], random)
        kind = "foreign" if number >= 300 else "spliced" if number % 3 == 2 else "plain"
        if kind == "spliced":
            cut = int(random.uniform(0.3, 0.5) * len(clip))
            clip = np.delete(clip, slice(cut, cut + int(random.uniform(0.1, 0.25) * len(clip))))
        rate, suffix = random.choice([8000, 8000, 16_000]), random.choice(["wav", "mp3"])
        clip = soxr.resample(clip, 16_000, rate) * random.uniform(0.1, 0.95) / np.abs(clip).max()
        command = ["ffmpeg", "-v", "error", "-f", "f32le", "-ar", str(rate), "-i", "-", "-b:a", "24k"]
        if suffix == "mp3":
            subprocess.run(
                [*command, work / f"clips/{kind}{number}.mp3"], input=clip.astype("<f4").tobytes(), check=True
            )
        else:
            soundfile.write(work / f"clips/{kind}{number}.wav", clip, rate)
        truth[f"{kind}{number}.{suffix}"] = None if kind == "foreign" else (name, at / 16)
    return truth


def exhaustive(work: Path, names: list[str]) -> tuple[dict, float, float]:
    """Each block's spectrum is made once for all clips. Returns the answers, that shared cost, and one clip's."""
    clips = {name: narrow(decoded(work / "clips" / name)) for name in names}
    spectra = {name: fft.rfft(clip / np.linalg.norm(clip), _BLOCK).conj() for name, clip in clips.items()}
    best, each, start = dict.fromkeys(names, (0.0,)), 0.0, time.process_time()
    for path in (path for path in (work / "media").rglob("*.*")):
        audio = np.concatenate([narrow(block) for block in Recording(path).blocks()])
        for at in range(0, len(audio), step := _BLOCK - 25_000):
            block = np.pad(audio[at : at + _BLOCK], (0, max(0, at + _BLOCK - len(audio))))
            spectrum, energy = fft.rfft(block), np.cumsum(np.append(0, block**2), dtype=float)
            tick = time.process_time()
            for name, clip in clips.items():
                scale = np.sqrt((energy[len(clip) : len(clip) + step] - energy[:step]).astype(np.float32) + 1e-6)
                scores = fft.irfft(spectrum * spectra[name])[:step] / scale
                place = str(path.relative_to(work / "media").with_suffix(""))
                best[name] = max(best[name], (scores.max(), place, (at + scores.argmax()) / PER_MS))
            each += time.process_time() - tick
    return best, time.process_time() - start - each, each / len(names)


def main(work: Path, foreign: Path, *roots: Path) -> None:
    truth = make(work, foreign, list(roots))
    start = time.process_time()
    traces = {trace.clip: trace for trace in locate(work / "clips", work / "media", work / "release", jobs=1).traces}
    ours = time.process_time() - start
    for kind, within_ms in (("plain", 1), ("spliced", 1000)):
        own = [(traces[name], true) for name, true in truth.items() if name.startswith(kind)]
        right = sum(t.recording_id == true[0] and abs(t.offset_ms - true[1]) <= within_ms for t, true in own)
        print(
            f"{kind}: {right} of {len(own)} traced to within {within_ms} ms; {sum(t.outcome == 'recut' for t, _ in own)} cut again"
        )
    print(
        f"foreign: {sum(traces[name].match != 'unmatched' for name in truth if not truth[name])} of 100 matched",
        flush=True,
    )
    names = [name for name in truth if name.startswith("plain")][:_CHECKED]
    answers, shared, each = exhaustive(work, names)
    same = sum(traces[n].recording_id == answers[n][1] and abs(traces[n].offset_ms - answers[n][2]) <= 1 for n in names)
    theirs = shared + each * len(truth)
    print(
        f"locate {ours:.0f} s CPU; exhaustive {shared:.0f} s + {each:.2f} s a clip = {theirs:.0f} s: {theirs / ours:.1f}x"
    )
    print(f"the same answer for {same} of the {len(names)} clips that both searched")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
