import numpy as np

from childes_aligned import rebuild, verify
from tests.making import babble, encode, media_file


def test_verify_tells_a_replaced_file_from_a_new_encoding(made):
    rebuild(made / "release", made / "media", made / "out")
    assert verify(made / "out", made / "media").passed
    encode(media_file(made, 0), babble(21, 22_050, 0), 22_050, 32_000)
    encode(media_file(made, 2), babble(21, 22_050, 99), 22_050)
    encode(media_file(made, 3), np.hstack([np.zeros((1, 22_050)), babble(21, 22_050, 3)]), 22_050)
    media_file(made, 4).unlink()
    verdicts = sorted(verify(made / "out", made / "media").recordings)
    assert [v.status for v in verdicts] == ["re-encoded", "identical", "replaced", "shifted", "missing", "identical"]
    assert {clip.lag_ms for clip in verdicts[3].clips} == {1000}
