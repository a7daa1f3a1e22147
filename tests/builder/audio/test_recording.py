import contextlib

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.builder.audio import mp3_index
from childes_aligned.builder.audio.correlation import best_match
from childes_aligned.builder.audio.recording import Recording
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import MediaError
from childes_aligned.metadata.records import Span
from tests.making import babble, encode, full_decode, put

STEREO = babble(9, 44_100, channels=2)
NO_XING = {"write_xing": "0"}


def joined(folder, *parts):
    return put(folder / "a.mp3", b"".join(part if isinstance(part, bytes) else part.read_bytes() for part in parts))


def cover_art():
    picture = b"image/jpeg\0\3\0" + np.random.default_rng(0).bytes(30_000)
    body = b"APIC" + (len(picture) + 1).to_bytes(4) + b"\0\0\0" + picture
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


def wav(folder, subtype):
    soundfile.write(folder / "a.wav", STEREO.T, 44_100, subtype)
    return folder / "a.wav"


def patched(path, marker, offset, value):
    data = path.read_bytes()
    at = data.index(marker) + offset
    return put(path, data[:at] + value + data[at + len(value) :])


def tagged_in_latin_1(path):
    return put(path, path.read_bytes().replace(b"Lavf", b"caf\xe9", 1))


HEALTHY = {
    "mp3": lambda f: encode(f / "a.mp3", STEREO, 44_100, 96_000),
    "mp3 at 48 kHz": lambda f: encode(f / "a.mp3", babble(9, 48_000), 48_000),
    "vbr with no Xing header": lambda f: encode(f / "a.mp3", STEREO, 44_100, options=NO_XING, vbr=True),
    "32 kb/s": lambda f: encode(f / "a.mp3", STEREO, 44_100, 32_000),
    "8 kb/s": lambda f: encode(f / "a.mp3", babble(9, 22_050, channels=2), 22_050, 8000),
    "8 kHz": lambda f: encode(f / "a.mp3", babble(9, 8000), 8000, 8000),
    "joined": lambda f: joined(f, encode(f / "1.mp3", STEREO, 44_100), encode(f / "2.mp3", STEREO[::-1], 44_100)),
    "a short file joined on": lambda f: joined(
        f, encode(f / "1.mp3", STEREO, 44_100), encode(f / "2.mp3", STEREO[:, :9000], 44_100)
    ),
    "rate change": lambda f: joined(
        f, encode(f / "1.mp3", STEREO, 44_100), encode(f / "2.mp3", babble(5, 24_000, channels=2), 24_000)
    ),
    "cover art and a tag": lambda f: joined(f, cover_art(), encode(f / "1.mp3", STEREO, 44_100), b"TAG" + bytes(125)),
    "mono joined to stereo": lambda f: joined(
        f, encode(f / "1.mp3", STEREO, 44_100), encode(f / "2.mp3", babble(5, 32_000), 32_000)
    ),
    "wrong Xing length": lambda f: patched(encode(f / "a.mp3", STEREO, 44_100), b"Info", 8, (900).to_bytes(4)),
    "mp4 with an edit list": lambda f: encode(f / "a.mp4", STEREO, 44_100),
    "a tag that is not UTF-8": lambda f: tagged_in_latin_1(encode(f / "a.mp4", STEREO, 44_100)),
    "late audio": lambda f: encode(f / "a.mp4", STEREO, 44_100, start=30_000),
    "a gap": lambda f: encode(f / "a.mp4", STEREO, 44_100, gap=(200_000, 4096)),
    "8-bit": lambda f: wav(f, "PCM_U8"),
    "24-bit": lambda f: wav(f, "PCM_24"),
    "float": lambda f: wav(f, "FLOAT"),
    "streamed wav": lambda f: patched(wav(f, "PCM_16"), b"data", 4, b"\xff" * 4),
    "one dead channel": lambda f: encode(f / "a.wav", STEREO * [[0], [1]], 44_100),
    "flac at 11 kHz": lambda f: encode(f / "a.flac", babble(9, 11_025), 11_025),
    "16 kHz": lambda f: encode(f / "a.wav", babble(9)),
}


@pytest.mark.parametrize("kind", HEALTHY)
def test_a_clip_equals_a_full_decode_resampled_whole_and_sliced(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(mp3_index, "_MIN_CACHED_PACKETS", 0)
    path = HEALTHY[kind](tmp_path)
    whole = full_decode(path)
    for seed in range(2):  # the second time through the cached index
        with Recording(path) as recording:
            assert abs(recording.duration_ms - len(whole) / 16) < 1
            starts = np.random.default_rng(seed).integers(0, recording.duration_ms - 1100, 12).tolist()
            spans = [Span(start, start + 1000 + start % 97) for start in starts]
            for span in (*spans, Span(0, recording.duration_ms)):
                assert np.array_equal(recording.clip(span), whole[16 * span.start_ms : 16 * span.end_ms]), span


def test_opposite_phase_stereo_is_not_silence(tmp_path):
    one = encode(tmp_path / "one.wav", STEREO[:1], 44_100)
    with Recording(encode(tmp_path / "a.wav", STEREO[:1] * [[1], [-1]], 44_100)) as recording:
        assert np.array_equal(recording.clip(Span(1000, 2000)), full_decode(one)[16_000:32_000])


def zeroed(path):
    data = path.read_bytes()
    return put(path, data[: len(data) * 4 // 9] + bytes(len(data) // 4) + data[len(data) * 4 // 9 + len(data) // 4 :])


def halved(path):
    return put(path, path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize("suffix", ["mp3", "mp4", "wav", "flac"])
@pytest.mark.parametrize("damage", [zeroed, halved])
def test_damage_is_named_with_its_place_and_gives_no_clip(tmp_path, suffix, damage):
    options = {"movflags": "faststart"} if suffix == "mp4" else None
    path = damage(encode(tmp_path / f"a.{suffix}", STEREO, 44_100, options=options))
    with pytest.raises(MediaError, match=rf"a\.{suffix} is .*0:00:0[345]"), Recording(path) as recording:
        recording.clip(Span(5000, 6000))


@pytest.mark.parametrize(
    ("content", "status"),
    [(b"", "truncated"), (b"\n<!DOCTYPE html><p>Log in", "html stub"), (b"#EXTM3U\n#EXTINF:1,\nother.ts\n", "damaged")],
)
def test_a_file_that_is_not_media_says_what_it_is(tmp_path, content, status):
    with pytest.raises(MediaError, match=r"a\.mp3") as caught:
        Recording(put(tmp_path / "a.mp3", content))
    assert caught.value.status == status


def test_a_video_with_no_audio_says_so(tmp_path):
    with av.open(str(path := tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", 25, width=16, height=16)
        container.mux([*stream.encode(av.VideoFrame(16, 16, "yuv420p")), *stream.encode(None)])
    with pytest.raises(MediaError, match="no audio track"):
        Recording(path)


def test_a_recording_past_the_length_limit_is_refused_unread(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(200_000), 1)
    with pytest.raises(MediaError, match="limit of 48 hours"):
        Recording(tmp_path / "a.wav")


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    return [encode(folder / f"a.{suffix}", babble(1.5, 22_050), 22_050) for suffix in ("mp3", "mp4", "wav", "flac")]


@given(st.integers(0, 3), st.integers(-700, 700), st.binary(min_size=1, max_size=6))
def test_mangled_media_give_a_clip_of_the_right_length_or_a_clear_error(small_files, kind, at, junk):
    data = bytearray(small_files[kind].read_bytes())
    data[at % len(data) : at % len(data) + len(junk)] = junk
    with contextlib.suppress(MediaError), Recording(put(small_files[kind].with_stem("b"), bytes(data))) as recording:
        assert len(recording.clip(Span(200, 900))) == 11_200


CODECS = {
    "ogg": "flac",
    "opus": "libopus",
    "aiff": "pcm_s16be",
    "m4v": "aac",
    "mpg": "mp2",
    "mts": "mp2",
    "wma": "wmav2",
    "webm": "libopus",
    "mkv": "aac",
    "avi": "pcm_s16le",
    "caf": "pcm_s16be",
    "au": "pcm_mulaw",
}


def in_container(path, audio, rate):
    if path.suffix == ".wav":
        soundfile.write(path, audio.T, rate, "GSM610")
        return
    with av.open(str(path), "w", format="mp4" if path.suffix == ".m4v" else None) as container:
        stream = container.add_stream(CODECS[path.suffix[1:]], rate, layout="mono")
        stream.bit_rate = 64_000
        frame = av.AudioFrame.from_ndarray(audio, "fltp", "mono")
        frame.sample_rate = rate
        frame.pts = 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize("suffix", [*CODECS, "wav"])
def test_other_containers_are_found_and_give_the_sound_at_its_time(tmp_path, suffix):
    rate = 8000 if suffix == "wav" else 48_000
    audio = babble(12, rate)
    in_container(tmp_path / f"a.{suffix}", audio, rate)
    wanted = soxr.resample(audio[0], rate, 16_000)[16 * 7000 : 16 * 8000]
    with Recording(MediaRoot(tmp_path).find(place_of("a"))) as recording:
        assert abs(recording.duration_ms - 12_000) < 120
        found = [best_match(wanted, recording.read(Span(6900, 8100), exact=exact)) for exact in (True, False)]
    # Some of these formats cannot record the encoder's delay, so a player has the sound as late as we do.
    assert abs(found[0][0] / 16 - 100) < 50
    assert abs(found[0][0] - found[1][0]) <= 32
    assert min(score for _, score in found) > 0.8
