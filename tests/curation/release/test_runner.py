import pytest

from childes_aligned import import_release, keywords, locate
from childes_aligned.builder.media import fingerprint
from tests.making import babble, encode, media_file


@pytest.mark.parametrize("command", ["import", "keywords", "locate"])
def test_a_second_run_opens_only_the_recordings_that_changed(made, monkeypatch, command):
    for number in (2, 3):
        encode(made / f"clips/{number}.wav", babble(21, 22_050, number)[:, 50_000:80_000], 22_050)
    job = {
        "import": lambda: import_release(made / "transcripts", made / "out", media_root=made / "media"),
        "keywords": lambda: keywords(made / "transcripts", ["line0"], made / "out", media_root=made / "media"),
        "locate": lambda: locate(made / "clips", made / "media", made / "out").release,
    }[command]
    first = job().clips
    media_file(made, 2).touch()
    fingerprinted = []
    take = fingerprint.take
    monkeypatch.setattr(fingerprint, "take", lambda own, *rest: fingerprinted.append(own.path) or take(own, *rest))
    assert job().clips == first
    assert fingerprinted == [media_file(made, 2)]
