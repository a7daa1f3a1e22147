import numpy as np

from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media import landmarks
from childes_aligned.builder.media.landmarks import Landmarks, pairs_of_copies, take_landmarks
from childes_aligned.curation.history.signatures import Signature, copy_groups
from tests.making import babble, encode


def landmarks_of(path):
    with Recording(path) as recording:
        return Landmarks(recording.duration_ms, take_landmarks(recording))


def test_copies_are_found_whatever_their_ends_and_encoding_and_a_shared_jingle_is_no_copy(tmp_path):
    original = babble(200, 8000)
    files = [
        encode(tmp_path / "original.wav", original, 8000),
        encode(tmp_path / "lead-in.mp3", np.hstack([babble(1.003, 8000, 1), original]) * 0.3, 8000, 16_000),
        encode(tmp_path / "trimmed.mp4", original[:, 70_001:-90_000], 8000, 24_000),
        encode(tmp_path / "second half.wav", original[:, 800_000:], 8000),
        encode(tmp_path / "jingle.wav", np.hstack([original[:, :80_000], babble(190, 8000, 2)]), 8000),
        encode(tmp_path / "other.wav", babble(200, 8000, 3), 8000),
    ]
    groups = copy_groups([Signature(landmarks=landmarks_of(path)) for path in files])
    assert groups == ["0", "0", "0", "0", "4", "5"]


def test_recordings_of_equal_length_are_not_compared_in_pairs(monkeypatch):
    random = np.random.default_rng(0)
    recordings = []
    for _ in range(3000):
        peaks = np.zeros(50, [("ms", "<u4"), ("bin", "u1")])
        peaks["ms"] = np.cumsum(8 * random.integers(50, 200, 50))
        peaks["bin"] = random.integers(0, 40, 50)
        recordings.append(Landmarks(60_000, peaks.tobytes()))
    compared = []
    compare = landmarks._are_copies
    monkeypatch.setattr(landmarks, "_are_copies", lambda *pair: compared.append(1) or compare(*pair))
    assert list(pairs_of_copies([*recordings, *[recordings[7]] * 500])) == [(7, 3000 + n) for n in range(500)]
    assert len(compared) < 100
