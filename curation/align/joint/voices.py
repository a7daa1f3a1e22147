"""Who is speaking, learnt from the recording's own sure lines."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, special

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.acoustics import band_centres_hz
from childes_aligned.curation.align.joint.evidence import Evidence
from childes_aligned.curation.align.joint.script import Line
from childes_aligned.curation.evaluation.boundaries import is_wrong
from childes_aligned.curation.recognisers.windows import FRAME_MS
from childes_aligned.metadata.children.ages import age_in_months
from childes_aligned.metadata.records import Span, Speaker

ECHO, STRANGER, NOISE = "*echo", "*stranger", "*noise"  # no speaker code has an asterisk
_CEPSTRA = 20
_PITCHES = np.log(np.geomspace(80, 560, 16)).astype(np.float32)
_SMOOTHING_FRAMES = 9
_LEAST_FRAMES = 40
_MOST_VOICES = 12
_UNVOICED_SAY = 0.3
_OWN_PERCENTILE = 4
_CLEANINGS, _CLEARLY_ANOTHER = 3, -0.1
_SHRINKAGE = 0.05
_YOUNG_MONTHS, _LOWEST_CHILD_HZ = 132, 170

Stretch = tuple[int, int]


class Echo(NamedTuple):
    """A line that is said twice and transcribed once."""

    line: Line
    first: Stretch
    second: Stretch
    clearer: float  # by how much, for each frame, the first fits the words better


class Voices:
    def __init__(self, evidence: Evidence) -> None:
        self._sound, self._active = evidence.sound, evidence.active
        sound, weight = evidence.sound, (evidence.active**2 * (0.2 + evidence.sound.voicing))[:, None]
        timbre = fft.dct(sound.bands_db.astype(np.float32), norm="ortho")[:, 1 : _CEPSTRA + 1] / 10
        pitch = np.exp(-(((sound.log_pitch[:, None] - _PITCHES) / 0.13) ** 2)) * sound.voicing[:, None]
        features = np.hstack([timbre, 3 * pitch, sound.level_db[:, None] / 20])
        features *= weight
        ndimage.uniform_filter1d(features, _SMOOTHING_FRAMES, axis=0, output=features)
        features /= ndimage.uniform_filter1d(weight, _SMOOTHING_FRAMES, axis=0) + 1e-6
        self._features: Floats = features
        self._masks: dict[str, NDArray[np.bool_]] = {}
        self._likelihoods: dict[str, Floats] = {}

    def expected(self, speakers: Mapping[str, Speaker]) -> dict[str, Floats]:
        """Before anything is learnt: a young child does not speak at a man's pitch."""
        too_low = special.expit((np.log(_LOWEST_CHILD_HZ) - self._sound.log_pitch) / 0.06) * self._sound.voicing
        scores = -2 * ndimage.median_filter(too_low.astype(np.float32), 5)
        return {
            c: scores for c, s in speakers.items() if s.is_target_child and (age_in_months(s.age) or 0) < _YOUNG_MONTHS
        }

    def learn(self, examples: Mapping[str, NDArray[np.bool_]]) -> None:
        """Fit a Gaussian to each voice. They share a covariance, so a few seconds of each are enough.

        Some examples are wrong, so bursts of sound that are clearly another voice are dropped, and it is fitted again.
        """
        self._masks = {name: mask & (self._active > 0.5) for name, mask in examples.items()}
        self._likelihoods = self._fit(self._masks)
        for _ in range(_CLEANINGS if self._likelihoods else 0):
            for name, mask in self._masks.items():
                if (odds := self.odds(name)) is not None:
                    bursts, count = ndimage.label(mask)
                    means = np.bincount(bursts, odds, count + 1) / np.maximum(np.bincount(bursts), 1)
                    self._masks[name] = mask & (means[bursts] > _CLEARLY_ANOTHER)
            self._likelihoods = self._fit(self._masks) or self._likelihoods

    def odds(self, name: str, ignoring: Sequence[str] = ()) -> Floats | None:
        """The log odds of one voice against the likeliest other, at each frame."""
        others = [scores for other, scores in self._likelihoods.items() if other != name and other not in ignoring]
        return self._likelihoods[name] - np.max(others, axis=0) if name in self._likelihoods and others else None

    def scores(self, name: str) -> Floats | None:
        """Odds that count against a voice only beyond what its own speech reaches, so like voices do no harm."""
        if (odds := self.odds(name)) is None or not self._masks[name].any():
            return None
        usual = max(0.0, -float(np.percentile(odds[self._masks[name]], _OWN_PERCENTILE)))
        return np.asarray((np.maximum(odds, 0) + np.minimum(odds + usual, 0)), np.float32)

    def echo_scores(self, name: str, limit: float) -> Floats | None:
        """Negative where the voice is rather that of the one who says the same words."""
        if name not in self._likelihoods or ECHO not in self._likelihoods:
            return None
        # A hiss or a breath is much the same from anyone.
        voiced = ndimage.uniform_filter1d(self._sound.voicing, 5) * (1 - _UNVOICED_SAY) + _UNVOICED_SAY
        odds = np.clip(self._likelihoods[name] - self._likelihoods[ECHO], -limit, 0)
        return np.asarray((odds * voiced), np.float32)

    def _fit(self, masks: Mapping[str, NDArray[np.bool_]]) -> dict[str, Floats]:
        frames = {name: found for name, mask in masks.items() if len(found := np.flatnonzero(mask)) >= _LEAST_FRAMES}
        names = sorted(frames, key=lambda name: -len(frames[name]))[:_MOST_VOICES]
        if len(names) < 2:
            return {}
        samples = [self._features[frames[name][:: 1 + len(frames[name]) // 20_000]].astype(float) for name in names]
        means = np.array([sample.mean(axis=0) for sample in samples])
        spread = np.cov(np.concatenate([sample - mean for sample, mean in zip(samples, means, strict=True)]).T)
        spread += _SHRINKAGE * np.trace(spread) / len(spread) * np.eye(len(spread)) + 1e-6 * np.eye(len(spread))
        weights = np.linalg.solve(spread, means.T)
        scores = self._features @ weights.astype(np.float32) - (0.5 * (means * weights.T).sum(axis=1)).astype(
            np.float32
        )
        return dict(zip(names, scores.T, strict=True))

    def child_first(self, echoes: Sequence[Echo]) -> Floats | None:
        """For each echo, the log odds that the earlier saying is the child's.

        The words are the same, so the two sayings differ by voice alone. That sorts all the sayings into two voices.
        The child's is higher, from a smaller throat, slower, harder to recognise, later and nearer the bullets.
        """
        gaps = np.array(
            [self._mean(self._features[:, :-1], a) - self._mean(self._features[:, :-1], b) for _, a, b, _ in echoes]
        )
        gaps /= np.linalg.norm(gaps, axis=1, keepdims=True) + 1e-9
        cosines = gaps @ np.linalg.svd(gaps, full_matrices=False)[2][0]
        if np.median(abs(cosines)) < 0.4:
            return None  # no two steady voices: chance repeats
        sides = np.sign(cosines + 0.4 * np.sign(cosines.sum()))  # the two tend to keep their order
        cues = np.array([[-clearer, *self._cues(line, a, b)] for line, a, b, clearer in echoes]) * sides[:, None]
        harder, pitch, throat, slower = np.median(cues[:, :4], axis=0)
        later, bullets = cues[:, 4].mean(), cues[:, 5].sum()
        odds = np.clip(pitch / 0.12, -3, 3) + np.clip(throat / 0.05, -2, 2) + np.clip(slower / 0.2, -1.5, 1.5)
        odds += np.clip(harder / 0.2, -2, 2) + later + np.clip(bullets / 3, -2, 2)
        return np.asarray((sides * odds), np.float32)

    def _cues(self, line: Line, a: Stretch, b: Stretch) -> list[float]:
        """Each is positive if it speaks for `a`."""
        near = [
            bool(line.bullet) and not is_wrong(Span(start * FRAME_MS, end * FRAME_MS), line.bullet)
            for start, end in (a, b)
        ]
        slower = np.log((self._active[slice(*a)].sum() + 1) / (self._active[slice(*b)].sum() + 1))
        return [
            self._pitch(a) - self._pitch(b),
            self._warp(a, b),
            slower,
            -1,
            near[0] - near[1],
        ]

    def _mean(self, values: Floats, stretch: Stretch) -> Floats:
        mean: Floats = np.average(
            values[slice(*stretch)],
            axis=0,
            weights=self._active[slice(*stretch)] ** 2 * (0.2 + self._sound.voicing[slice(*stretch)]) + 1e-6,
        )
        return mean

    def _pitch(self, stretch: Stretch) -> float:
        own = slice(*stretch)
        weights = self._sound.voicing[own] * self._active[own] + 1e-6
        return float(np.quantile(self._sound.log_pitch[own], 0.5, weights=weights, method="inverted_cdf"))

    def _warp(self, a: Stretch, b: Stretch) -> float:
        """By how much (as a log ratio) the formants of `a` lie above those of `b`, frame matched to like frame."""
        log_hz = np.log(band_centres_hz()[1:-1])
        grid, warps = np.linspace(np.log(500), np.log(4500), 32), np.linspace(-0.3, 0.3, 21)

        def shapes(stretch: Stretch, warp: float) -> Floats:
            bands = self._sound.bands_db[slice(*stretch)].astype(np.float32)
            bands = bands[np.argsort(-self._active[slice(*stretch)] * (1 + self._sound.voicing[slice(*stretch)]))[:60]]
            moved = ndimage.uniform_filter1d(bands, 3, axis=1) @ np.array(
                [np.interp(grid + warp, log_hz, row) for row in np.eye(len(log_hz))]
            )
            moved -= ndimage.uniform_filter1d(moved, 15, axis=1)  # the slope belongs to the microphone
            unit: Floats = moved / (np.linalg.norm(moved, axis=1, keepdims=True) + 1e-6)
            return unit

        fits = [(shapes(a, warp / 2) @ shapes(b, -warp / 2).T).max(axis=1).mean() for warp in warps]
        return float(warps[np.argmax(fits)])
