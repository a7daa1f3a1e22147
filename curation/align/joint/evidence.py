"""All that is known of one recording, and the scores that it gives to a line's states."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from childes_aligned.builder.audio.arrays import Floats
from childes_aligned.curation.align.joint.acoustics import Acoustics, activity
from childes_aligned.curation.align.joint.bullets import BulletModel
from childes_aligned.curation.align.joint.script import WILDCARD, Line, Track, in_step, likeness, track_of
from childes_aligned.curation.align.joint.search import PAUSE, Chain, Found, Step
from childes_aligned.curation.align.joint.settings import JointSettings
from childes_aligned.curation.recognisers.emissions import BLANK, Emissions
from childes_aligned.curation.recognisers.windows import FRAME_MS
from childes_aligned.metadata.records import Span, Word

_CHANCE_LIKENESS = 0.35
_LEAST_WORD_FRAMES, _LEAST_LINE_FRAMES, _WILDCARD_FRAMES = 3, 9, (10, 80)
_EDGE_FRAMES, _LONG_PAUSE_FRAMES = 5, 15
_LETTER_TRUST = 0.6  # how often the letter that wav2vec2 hears is the one in the transcript
_LETTER_ODDS = 15


class Evidence:
    def __init__(
        self, sound: Acoustics, streams: Sequence[Sequence[Word]], letters: Emissions | None, settings: JointSettings
    ) -> None:
        self.sound, self.settings, self.frames = sound, settings, len(sound.level_db)
        tracks = [track_of(stream, self.frames) for stream in streams if stream]
        self.active = activity(sound, np.any([track.words for track in tracks], axis=0), settings)
        self.tracks = [in_step(track, self.active) for track in tracks]
        # Recognisers share their errors, so four that agree are worth less than four times one.
        self._track_weight = settings.stream_weight / len(tracks) ** 0.6
        usable = letters and len(letters.costs) == self.frames and " " in letters.format.tokens
        self.letters = letters if usable else None
        self._pause_costs: dict[str, float] = {}
        before = ndimage.uniform_filter1d(self.active, _EDGE_FRAMES, origin=_EDGE_FRAMES // 2, mode="constant")
        self._before = np.concatenate([np.zeros(1, np.float32), before])  # the sound just before each boundary
        self._after = np.append(self._before[_EDGE_FRAMES:], np.zeros(_EDGE_FRAMES, np.float32))

    @property
    def heard(self) -> NDArray[np.bool_]:
        return np.asarray(np.any([track.words for track in self.tracks], axis=0))

    def add(self, stream: Sequence[Word]) -> None:
        """Take in a stream that covers only a part of the recording."""
        self.tracks.append(in_step(track_of(stream, self.frames), self.active))

    def learn_pauses(self, placed: Sequence[tuple[str, Found]]) -> None:
        """A pause costs less for a speaker who often stops in the middle of a line."""
        paused: dict[str, list[int]] = {}
        for speaker, found in placed:
            gaps = found.word_frames[1:, 0] - found.word_frames[:-1, 1]
            paused.setdefault(speaker, [0]).extend([gaps[gaps > _LONG_PAUSE_FRAMES].sum()] * bool(len(gaps)))
        scale = self.settings.hesitant_frames
        self._pause_costs = {
            who: self.settings.pause_cost / (1 + float(np.mean(own)) / scale) for who, own in paused.items()
        }

    def steps(
        self, lines: Sequence[Line], windows: NDArray[np.int64], voices: Mapping[str, Floats], bullets: BulletModel
    ) -> list[Step]:
        settings = self.settings
        first = int(windows[0, 0])
        letters = self._letter_scores(first, int(windows[-1, 1]))
        steps = []
        for n, (line, (low, high)) in enumerate(zip(lines, windows.tolist(), strict=True)):
            active = self.active[low:high]
            starts, ends = bullets.scores(line, low, high)
            chain = Chain(
                *self._states(line),
                self._word_scores(line, low, high, voices.get(line.speaker)),
                letters[low - first : high - first],
                -self._pause_costs.get(line.speaker, settings.pause_cost) - settings.pause_sound_cost * active,
                settings.bullet_weight * starts - settings.edge_cost * self._before[low : high + 1],
                settings.bullet_weight * ends - settings.edge_cost * self._after[low : high + 1],
                float(settings.pause_open_cost),
                float(settings.stretch_cost),
            )
            overlap = (float(settings.overlap_open_cost), float(settings.overlap_cost))
            if n and lines[n - 1].speaker == line.speaker:
                overlap = (np.inf, np.inf)
            elif line.overlaps:
                overlap = (0.0, float(settings.marked_overlap_cost))
            steps.append(Step(chain, low, settings.skip_cost + settings.skip_cost_per_word * len(line.words), overlap))
        return steps

    def support(self, line: Line, found: Found) -> Floats:
        """How much of each word each stream heard where it was placed, as (streams, words)."""
        support = np.zeros((len(self.tracks), len(line.words)), np.float32)
        for row, track in zip(support, self.tracks, strict=True):
            alike = self._likeness(line, track, found.start, found.end)
            row[:] = [
                alike[a - found.start : b - found.start, n].max(initial=0)
                for n, (a, b) in enumerate(found.word_frames.tolist())
            ]
        return np.clip((support - _CHANCE_LIKENESS) / (1 - _CHANCE_LIKENESS), 0, 1)

    def _likeness(self, line: Line, track: Track, low: int, high: int) -> Floats:
        """Between each word of the line and the one heard at each frame: (frames, words)."""
        codes, inverse = np.unique(track.words[low:high], return_inverse=True)
        alike = likeness(line.words, [track.vocabulary[code] for code in codes.tolist()])
        alike[[word == WILDCARD for word in line.words]] = _CHANCE_LIKENESS
        return alike.T[inverse]

    def _word_scores(self, line: Line, low: int, high: int, voice: Floats | None) -> Floats:
        settings, active = self.settings, self.active[low:high, None]
        scores = np.zeros((high - low, len(line.words)), np.float32)
        for track in self.tracks:
            gain = (self._likeness(line, track, low, high) - _CHANCE_LIKENESS) / (1 - _CHANCE_LIKENESS)
            gain = np.where(gain < 0, gain * (settings.mismatch_cost * (1 - _CHANCE_LIKENESS) / _CHANCE_LIKENESS), gain)
            scores += gain * (track.words[low:high, None] > 0)
        scores *= self._track_weight * (0.35 + 0.65 * active)  # a recogniser's words run on into silence
        scores += settings.sound_bonus * active - settings.silence_cost * (1 - active)
        scores[:, [word == WILDCARD for word in line.words]] -= settings.wildcard_cost
        if voice is not None:
            scores += voice[low:high, None] * active
        return scores

    def _letter_scores(self, low: int, high: int) -> Floats:
        """The log odds of each letter against any speech at all. The blank's column is for unknown letters."""
        if self.letters is None:
            return np.zeros((high - low, 1), np.float32)
        likely = np.exp(self.letters.during(Span(low * FRAME_MS, high * FRAME_MS)).log_probabilities)
        nothing = np.minimum(likely[:, [BLANK]] + likely[:, [self.letters.format.numbers[" "]]], 1)
        scores: Floats = np.log(nothing + (1 - nothing) * (1 - _LETTER_TRUST) + _LETTER_TRUST * _LETTER_ODDS * likely)
        scores[:, BLANK] = 0
        return np.float32(self.settings.letter_weight) * scores

    def _spell(self, word: str) -> list[int]:
        return self.letters.format.spell(word) if self.letters else []

    def _states(self, line: Line) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        symbols: list[int] = []
        words, longest = [], []
        for n, word in enumerate(line.words):
            spelt = [BLANK] * _WILDCARD_FRAMES[0] if word == WILDCARD else self._spell(word) or [BLANK] * len(word)
            usual = self.settings.frames_per_word + self.settings.frames_per_letter * len(spelt)
            longest.append(_WILDCARD_FRAMES[1] if word == WILDCARD else usual)
            count = max(
                round(len(spelt) * self.settings.least_frames_per_letter),
                len(spelt),
                _LEAST_WORD_FRAMES,
                -(-_LEAST_LINE_FRAMES // len(line.words)),
            )
            symbols += [*(spelt[i * len(spelt) // count] for i in range(count)), PAUSE]
            words += [n] * (count + 1)
        return np.array(symbols[:-1]), np.array(words[:-1]), np.array(longest)
