import shutil

import numpy as np
import pytest

from childes_aligned import check, import_release, open_clips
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


def test_decoding_finds_damage_between_the_probes(made):
    blank = ORIGINAL.copy()
    blank[:, 10 * 22_050 + 4000 : 12 * 22_050 + 12_000] = 0
    put(made / "t.csv", "recording_id,start_ms,end_ms,text\nToy/Kid2/020304,11000,12000,x\n")
    shutil.rmtree(made / "release")
    import_release(made / "t.csv", made / "release", media_root=made / "media")
    replace_audio(made, blank)
    assert status(made).status == "unverified"
    assert "blank from 0:00:11.0" in status(made, decode=True).detail
