from itertools import pairwise

import numpy as np
import pytest

from childes_aligned import Release, check, import_release, open_clips, rebuild
from childes_aligned.metadata.errors import MediaError
from tests.making import babble, encode, media_file, put


def replace_audio(made, audio, suffix=".wav", rate=22_050, **options):
    old = media_file(made, 2)
    old.unlink()
    return encode(old.with_suffix(suffix), audio, rate, **options)


def status(made, **options):
    (media,) = (item for item in check(made / "release", made / "media", **options) if "Kid2" in item.recording_id)
    return media


ORIGINAL = babble(21, 22_050, 2)


@pytest.mark.parametrize(
    ("audio", "outcome"),
    [
        (babble(21, 22_050, 99), "another edit"),
        (np.delete(ORIGINAL, slice(220_000, 224_000), 1), "another edit"),
        (np.insert(ORIGINAL, [60_000] * 22_050, 0.001, 1), "another edit"),
        (ORIGINAL[:, 44_100:], "another edit"),
        (ORIGINAL[:, :300_000], "truncated"),
    ],
    ids=["other audio", "a cut", "an insertion after the first clip", "the first clip cut off", "short"],
)
def test_another_edit_or_a_short_file_is_found(made, audio, outcome):
    replace_audio(made, audio)
    assert status(made).status == outcome


@pytest.mark.parametrize(
    ("suffix", "options"), [(".mp3", {"bit_rate": 8000}), (".mp4", {"bit_rate": 24_000}), (".flac", {})]
)
def test_another_encoding_passes_unmoved(made, suffix, options):
    replace_audio(made, ORIGINAL * 0.3, suffix, **options)
    assert (status(made).status, status(made).offset_ms) == ("ok", 0)


@pytest.mark.parametrize("shift_ms", [-180, 60, 2500, 40_000])
def test_a_constant_offset_is_found_and_corrected(made, shift_ms):
    def clips():
        rows = open_clips(made / "release", media_root=made / "media", split="all")
        return np.concatenate([row["audio"]["array"] for row in rows if "Kid2" in row["clip_id"]])

    before, frames = clips(), shift_ms * 22_050 // 1000
    replace_audio(
        made, ORIGINAL[:, -frames:] if frames < 0 else np.hstack([babble(shift_ms / 1000, 22_050, 7), ORIGINAL])
    )
    assert (status(made).status, status(made).offset_ms) == ("ok", shift_ms)
    assert np.corrcoef(before, clips())[0, 1] > 0.999


def test_an_encoders_delay_is_corrected(made):
    replace_audio(made, ORIGINAL, ".mp3", options={"write_xing": "0"})
    assert status(made).offset_ms == pytest.approx(1105 / 22.05, abs=1)


@pytest.fixture
def five_minutes(tmp_path):
    """A table's release, with a clip every three seconds of a recording that has far fewer probes."""
    audio = babble(300, 8000)
    encode(tmp_path / "media/Toy/Kid2/a.wav", audio, 8000)
    rows = "".join(f"Toy/Kid2/a,{start},{start + 1500},x\n" for start in range(1000, 298_000, 3000))
    table = put(tmp_path / "t.csv", "recording_id,start_ms,end_ms,text\n" + rows)
    import_release(table, tmp_path / "release", media_root=tmp_path / "media")
    return audio


def test_a_table_with_media_is_fingerprinted(tmp_path, five_minutes):
    assert status(tmp_path, decode=True).status == "ok"
    encode(tmp_path / "media/Toy/Kid2/a.wav", babble(300, 8000, seed=1), 8000)
    assert status(tmp_path).status == "another edit"


@pytest.mark.parametrize(("filler", "outcome"), [(babble(20, 8000, seed=1), "another edit"), (0, "blank")])
def test_cutting_finds_a_stretch_that_was_replaced_between_the_probes(tmp_path, five_minutes, filler, outcome):
    (fingerprint,) = Release(tmp_path / "release").recordings["fingerprint"].to_pylist()
    probes = np.frombuffer(fingerprint, "<u4")[::13] // 1000
    start = next(first for first, following in pairwise(sorted(probes)) if following - first > 24) + 2
    five_minutes[:, 8000 * start : 8000 * (start + 20)] = filler
    encode(tmp_path / "media/Toy/Kid2/a.wav", five_minutes, 8000)
    assert (status(tmp_path).status, status(tmp_path, decode=True).status) == ("ok", outcome)
    with pytest.raises(MediaError, match=outcome):
        rebuild(tmp_path / "release", tmp_path / "media", tmp_path / "out")


def test_every_clip_of_a_poor_encoding_passes(tmp_path, five_minutes):
    (tmp_path / "media/Toy/Kid2/a.wav").unlink()
    encode(tmp_path / "media/Toy/Kid2/a.mp3", five_minutes * 0.2, 8000, 8000)
    assert status(tmp_path, decode=True).status == "ok"
